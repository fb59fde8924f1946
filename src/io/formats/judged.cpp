// Detections judged right or wrong: in tables, or sorted into folders by BirdNET-Analyzer's review.
#include "io/formats/judged.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "detmetrics/core/decide.hpp"
#include "io/formats/collector.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/files.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::string_view verdict_headers =
    "correct iscorrect right verify verified verification valid isvalid validated validation "
    "judged judgement judgment verdict outcome confirmed tp istp truepositive eval evaluation "
    "presence present";

std::optional<bool> parse_verdict(std::string_view cell) {
    const std::string word = spelling_key(without_zero_fraction(cell));
    if (is_among(word, {"1", "y", "yes", "t", "true", "right", "correct", "tp", "positive"}))
        return true;
    if (is_among(word, {"0", "n", "no", "f", "false", "wrong", "incorrect", "fp", "negative"}))
        return false;
    if (is_unanswered(cell) || is_among(word, {"?", "u", "unsure", "uncertain", "unknown"}))
        return std::nullopt;
    throw Error("'", cell, "' is neither right nor wrong. Write 1 or 0, y or n, true or false, or ",
                "leave it blank");
}

/// The one of `candidates` that has something in it. Throws Error if several differ.
std::size_t only_column(const CheckedTable& table, std::string_view kind,
                        const std::vector<std::size_t>& candidates) {
    Question question{.source = table.source(), .subject = concat("the column '", kind, "'")};
    std::vector<std::size_t> filled;
    for (const std::size_t column : candidates) {
        const auto same = [&](std::size_t other) {
            return std::ranges::all_of(table.sample(), [&](const auto& cells) {
                return cells[column] == (other == not_found ? "" : cells[other]);
            });
        };
        if (same(not_found) || std::ranges::any_of(filled, same)) continue;
        filled.push_back(column);
        const std::string& header = table.header()[column];
        question.readings.push_back(
            {concat("'", header, "'"), concat("pass --column ", kind, '=', shell_word(header))});
    }
    if (filled.size() > 1) throw Error(question.text());
    if (!candidates.empty()) return filled.empty() ? candidates.front() : filled.front();
    throw Error(table.source(), ": no column ",
                kind == "score" ? "holds the score" : "says whether a detection is right",
                ". The header has ", examples(table.header(), 12), ".\nName it with --column ",
                kind, "=HEADER");
}

class JudgementReader {
public:
    JudgementReader(const ColumnNames& names, const std::string& group_by) : names_(names) {
        judged_.group_by = group_by;
    }

    void add_table(const Source& source) {
        const auto named = names_.find("correct");
        const std::vector<std::string> words = named == names_.end()
                                                   ? split(verdict_headers, ' ')
                                                   : std::vector{header_key(named->second)};
        CheckedTable table(source, names_, words);
        for (const auto& entry : names_) std::ignore = table.find(entry.first);
        std::vector<std::size_t> verdicts;
        for (std::size_t column = 0; column < table.header().size(); ++column) {
            if (std::ranges::count(words, header_key(table.header()[column])) > 0)
                verdicts.push_back(column);
        }
        const std::size_t verdict = only_column(table, "correct", verdicts);
        const std::size_t score = only_column(table, "score", table.columns.scores);
        const std::size_t label =
            table.columns.labels.empty() ? not_found : table.columns.labels[0];
        const std::size_t weight = table.find("weight");
        const std::size_t band = table.is_checklist() ? table.find("band") : not_found;
        const std::size_t band_size = table.find("band_size");
        if (band != not_found && band_size == not_found)
            throw Error(table.source(), ": the column band_size is gone");
        const std::size_t group = group_column(table);
        const bool weighted = band != not_found || weight != not_found;
        if (!listed_.empty() && weighted != judged_.weighted)
            throw Error(table.source(),
                        ": some of the tables say how they were drawn, and some not");
        judged_.weighted = weighted;
        columns_.intern(
            concat('\'', table.header()[verdict], "' by ",
                   label == not_found ? "no class" : concat('\'', table.header()[label], '\'')));

        table.for_each_row([&] {
            Listed row{{}, parse_verdict(table.cell(verdict))};
            if (!row.verdict && is_unanswered(table.cell(score))) return;
            const std::string_view text = table.cell(score);
            row.score = text.ends_with('%')
                            ? parse_number(trimmed(text.substr(0, text.size() - 1)), "score") / 100
                            : table.number(score) / (table.columns.scale[score] == 1 ? 1 : 100);
            if (label != not_found && table.cell(label).empty()) throw Error("it has no class");
            row.label = class_called(label == not_found ? unnamed_class : table.cell(label));
            row.group = group_called(table.cell(group));
            if (band != not_found) {
                row.band = bands_.intern(concat(row.label, ' ', table.number(band)));
                row.weight = table.number(band_size);
            } else if (weight != not_found && row.verdict) {
                row.weight = table.number(weight);
            }
            if (row.weight <= 0) throw Error("the weight must be above 0, not ", row.weight);
            listed_.push_back(row);
        });
    }

    /// The file is SPECIES/Positive/SCORE_NUMBER_RECORDING_STARTs_ENDs.wav, or in Negative.
    void add_segment(const Listing& listing, const std::string& file) {
        const std::filesystem::path path =
            std::filesystem::absolute(listing.path_of(file)).lexically_normal();
        const std::vector<std::string> parts = split(file_name_of(file), '_');
        const auto score = to_number(parts[0]);
        const std::optional<bool> verdict = folder_verdict(file);
        if (!score || !(*score >= 0 && *score <= 1)) {
            if (!verdict) return;
            throw Error(listing.path_of(file), ": its name does not start with its score");
        }
        const std::filesystem::path species =
            verdict ? path.parent_path().parent_path() : path.parent_path();
        Listed row{{}, verdict};
        row.label = class_called(species.filename().string());
        row.score = *score;
        if (!judged_.group_by.empty() && judged_.group_by != "recording")
            throw Error("review folders can be grouped only by recording");
        std::string recording;
        const bool timed = parts.size() > 4 && parts[parts.size() - 2].ends_with('s');
        for (std::size_t i = 2; i + (timed ? 2 : 0) < parts.size(); ++i)
            recording += parts[i] + '_';
        row.group = group_called(judged_.group_by.empty() ? "" : recording);
        listed_.push_back(row);
    }

    static std::optional<bool> folder_verdict(const std::string& file) {
        const std::string folder =
            lowercase(std::filesystem::path(file).parent_path().filename().string());
        if (!is_among(folder, {"positive", "negative"})) return std::nullopt;
        return folder == "positive";
    }

    Judgements finish(const std::string& source) && {
        weigh_bands();
        bool gaps = false;
        for (std::size_t i = 0; i < listed_.size(); ++i) {
            Listed& row = listed_[i];
            if (!row.verdict) continue;
            gaps = gaps || i > judged_.rows.size();
            row.right = *row.verdict;
            judged_.rows.push_back(static_cast<const Judgement&>(row));
        }
        const std::vector<Judgement>& rows = judged_.rows;
        if (rows.empty()) throw Error(source, ": no detection has been judged right or wrong");
        const bool in_tables = columns_.size() > 0;
        if (in_tables && gaps && std::ranges::all_of(rows, std::identity(), &Judgement::right)) {
            throw Error(
                source,
                ": rows are marked right or left blank, and none is marked wrong. If "
                "blank means wrong, write 0 there. If it means not judged, remove those rows");
        }
        judged_.notes.push_back(concat("Read ", counted(rows.size(), "judged detection"), " of ",
                                       counted(judged_.classes.size(), "class"), " (",
                                       in_tables ? examples(columns_.names()) : "review folders",
                                       ')'));
        if (rows.size() < listed_.size())
            judged_.notes.push_back(
                concat("left out ", listed_.size() - rows.size(), " not judged"));
        return std::move(judged_);
    }

private:
    struct Listed : Judgement {
        std::optional<bool> verdict{};
        Index band = none;  ///< On a checklist, where the weight is at first the size of the band.
    };

    Index class_called(std::string_view name) {
        const Index label = spellings_.intern(spelling_key(name));
        if (label == judged_.classes.size()) judged_.classes.intern(composed(name));
        return label;
    }

    Index group_called(std::string_view name) {
        return name.empty() ? none : groups_.intern(spelling_key(name));
    }

    [[nodiscard]] std::size_t group_column(const CheckedTable& table) const {
        const std::string& name = judged_.group_by;
        if (name.empty()) return not_found;
        if (const std::size_t column = table.find(name); column != not_found) return column;
        if (is_among(name, {"recording", "image"}) && table.columns.image != not_found)
            return table.columns.image;
        throw Error(table.source(), ": ", unknown("column", name, table.header()).what());
    }

    /// The judged rows of a band stand for all of it. Under a band that has none, precision cannot
    /// be known.
    void weigh_bands() {
        std::vector<double> judged(bands_.size());
        for (const Listed& row : listed_) {
            if (row.band != none && row.verdict) ++judged[row.band];
        }
        std::vector<double> blind(judged_.classes.size(), -HUGE_VAL);
        for (const Listed& row : listed_) {
            if (row.band != none && judged[row.band] == 0)
                blind[row.label] = std::max(blind[row.label], row.score);
        }
        for (Listed& row : listed_) {
            if (row.band != none)
                row.weight = row.score > blind[row.label] ? row.weight / judged[row.band] : 0;
        }
    }

    const ColumnNames& names_;
    Judgements judged_;
    std::vector<Listed> listed_;
    Dictionary spellings_;
    Dictionary groups_;
    Dictionary bands_;
    Dictionary columns_;
};

}  // namespace

Judgements read_judgements(const Source& judged, const ColumnNames& columns,
                           const std::string& group_by) {
    constexpr auto kinds =
        std::to_array<std::string_view>({"correct", "score", "label", "weight", "image"});
    for (const auto& entry : columns) parse_enum<Index>("kind of column", entry.first, kinds);
    JudgementReader reader(columns, group_by);
    const Listing listing = judged.csv.empty() ? list_files(judged.path) : Listing{judged.path};
    const bool reviewed = std::ranges::any_of(listing.files, [](const std::string& file) {
        return is_audio(file) && JudgementReader::folder_verdict(file).has_value();
    });
    if (listing.single_file()) {
        reader.add_table(judged);
        return std::move(reader).finish(judged.text());
    }
    for (const std::string& file : listing.files) {
        if (reviewed && is_audio(file)) reader.add_segment(listing, file);
        if (!reviewed && is_among(extension_of(file), {"csv", "tsv", "txt"}))
            reader.add_table(listing.path_of(file));
    }
    return std::move(reader).finish(judged.text());
}

}  // namespace detmetrics::io
