#include "io/parse/csv_columns.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "io/parse/headers.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Each is also a word in its list of headers.
constexpr auto column_kinds = std::to_array<std::string_view>(
    {"image", "label", "score",    "xmin",  "ymin",   "xmax",        "ymax",         "x",
     "y",     "cx",    "cy",       "width", "height", "image_width", "image_height", "geometry",
     "start", "end",   "duration", "low",   "high"});

/// Takes the first word off `list`.
std::string_view next_word(headers::List& list) {
    const std::string_view word = list.substr(0, list.find(' '));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    return word;
}

template <class Test>
bool any_word(headers::List list, const Test& test) {
    while (!list.empty()) {
        if (test(next_word(list))) return true;
    }
    return false;
}

bool is_listed(std::string_view key, headers::List list) {
    return any_word(list, [&](std::string_view word) { return word == key; });
}

struct Spelling {
    std::string_view word;
    double scale = 1;
};

/// The listed words as they read with a unit behind them or a prefix before them.
const std::map<std::string, Spelling, std::less<>>& longer_spellings() {
    static const auto spellings = [] {
        std::map<std::string, Spelling, std::less<>> all;
        for (const headers::Unit& unit : headers::units) {
            for (headers::List words : unit.of) {
                while (!words.empty()) {
                    const std::string_view word = next_word(words);
                    for (headers::List names = unit.names; !names.empty();)
                        all[concat(word, next_word(names))] = {word, unit.scale};
                }
            }
        }
        for (headers::List prefixes = headers::label_prefixes; !prefixes.empty();) {
            const std::string_view prefix = next_word(prefixes);
            for (const std::string_view word : {"label", "class", "species", "category", "name"})
                all[concat(prefix, word)] = {word};
        }
        all.erase("timemin");  // A start, not a time in minutes.
        return all;
    }();
    return spellings;
}

/// Hands out each column at most once.
class FreeColumns {
public:
    FreeColumns(const Table::Row& header, const ColumnNames& names, std::vector<double>& scale) {
        for (const std::string_view name : header) {
            std::string& key = keys_.emplace_back(header_key(name));
            scale.push_back(name.find('%') == not_found ? 1 : 0.01);
            const auto longer = longer_spellings().find(key);
            if (longer == longer_spellings().end()) continue;
            key = longer->second.word;
            scale.back() = longer->second.scale;
        }
        // The names serve both sides, so one that this table lacks is for the join to notice.
        for (const auto& [kind, name] : names) {
            auto named = std::ranges::find(header, name);
            if (named == header.end())
                named = std::ranges::find(header, header_key(name), header_key);
            if (named == header.end()) continue;
            const auto column = static_cast<std::size_t>(named - header.begin());
            std::ranges::replace(keys_, header_key(kind), std::string("other"));
            keys_[column] = header_key(kind);
            if (scale[column] == 1 && is_among(kind, {"start", "end", "duration", "low", "high"}))
                scale[column] =
                    unit_scale(named->substr(named->find_last_of("([_ ") + 1)).value_or(1);
            chosen_.push_back(column);
        }
    }

    [[nodiscard]] std::size_t find(std::string_view key) const {
        const auto found = std::ranges::find(keys_, key);
        return found == keys_.end() ? not_found : static_cast<std::size_t>(found - keys_.begin());
    }

    /// The columns with these words, in their order. Or the one that the user named.
    [[nodiscard]] std::vector<std::size_t> all(headers::List words) const {
        std::vector<std::size_t> found;
        while (!words.empty()) {
            const std::string_view word = next_word(words);
            for (std::size_t column = 0; column < keys_.size(); ++column) {
                if (keys_[column] != word) continue;
                if (is_chosen(column)) return {column};
                found.push_back(column);
            }
        }
        return found;
    }

    /// Takes the first of `columns`, if there is one.
    std::size_t take(const std::vector<std::size_t>& columns) {
        if (columns.empty()) return not_found;
        keys_[columns.front()].clear();
        return columns.front();
    }

    /// Appends a column for each of the lists, or says that one has none.
    bool take_each(std::initializer_list<headers::List> lists, std::vector<std::size_t>& columns) {
        if (std::ranges::any_of(lists, [&](headers::List words) { return all(words).empty(); }))
            return false;
        for (const headers::List words : lists) columns.push_back(take(all(words)));
        return true;
    }

    /// Appends the first pair of columns that are both there.
    bool take_pair(headers::List pairs, std::vector<std::size_t>& columns) {
        for (const bool only_chosen : {true, false}) {
            for (headers::List rest = pairs; !rest.empty() && !(only_chosen && chosen_.empty());) {
                const std::array both{find(next_word(rest)), find(next_word(rest))};
                if (std::ranges::max(both) == not_found || (only_chosen && !is_chosen(both[0])))
                    continue;
                for (const std::size_t column : both) keys_[columns.emplace_back(column)].clear();
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_chosen(std::size_t column) const {
        return std::ranges::find(chosen_, column) != chosen_.end();
    }

    /// The columns that are left, and whose key passes `test`.
    template <class Test>
    [[nodiscard]] std::vector<std::size_t> rest(const Test& test) const {
        std::vector<std::size_t> columns;
        for (std::size_t column = 0; column < keys_.size(); ++column) {
            if (!keys_[column].empty() && test(keys_[column])) columns.push_back(column);
        }
        return columns;
    }

private:
    std::vector<std::string> keys_;
    std::vector<std::size_t> chosen_;
};

/// Of the layouts that the header has, takes the first of those with the most named columns.
void take_geometry(FreeColumns& free, CsvColumns& columns, const ReadOptions& options) {
    using enum CsvColumns::Geometry;
    struct Layout {
        CsvColumns::Geometry geometry;
        headers::List first;
        headers::List second{};
        bool wanted = true;
    };
    const bool outlines = options.shape == ShapeKind::polygon || options.shape == ShapeKind::mask;
    const bool banded = !free.all(headers::low).empty();
    const FreeColumns untouched = free;
    std::ptrdiff_t most_chosen = -1;
    for (const Layout& layout :
         {Layout{wkt, headers::wkt, {}, outlines},
          Layout{corners, headers::near_corner, headers::far_corner},
          Layout{centre_and_size, headers::centre, headers::box_size},
          Layout{corner_and_size, headers::near_corner, headers::box_size},
          Layout{point, headers::point, {}, !banded}, Layout{point, headers::centre},
          Layout{start_and_end, headers::start, headers::end},
          Layout{start_and_length, headers::start, headers::length},
          Layout{start_and_length, headers::start_beside_length, headers::length},
          Layout{wkt, headers::wkt}}) {
        if (!layout.wanted) continue;
        FreeColumns trial = untouched;
        std::vector<std::size_t> taken;
        const bool found =
            layout.geometry == wkt ? trial.take_each({layout.first}, taken)
            : layout.geometry > wkt
                ? trial.take_each({layout.first, layout.second}, taken)
                : trial.take_pair(layout.first, taken) &&
                      (layout.second.empty() || trial.take_pair(layout.second, taken));
        const auto chosen =
            std::ranges::count_if(taken, [&](std::size_t one) { return trial.is_chosen(one); });
        if (!found || chosen <= most_chosen) continue;
        most_chosen = chosen;
        columns.geometry = layout.geometry;
        columns.coordinates = taken;
        free = std::move(trial);
        if (options.columns.empty()) break;
    }
    // Half of a box is not a point.
    if (columns.geometry == point && most_chosen == 0 && !free.all("w h width height").empty())
        columns.coordinates.clear();
}

}  // namespace

CsvColumns::CsvColumns(const Table::Row& header, const ReadOptions& options,
                       const Table::Sample& sample) {
    FreeColumns free(header, options.columns, scale);
    const headers::Dialect& dialect =
        *std::ranges::find_if(headers::sound_dialects, [&](const auto& one) {
            return !any_word(one.telling,
                             [&](std::string_view word) { return free.find(word) == not_found; });
        });
    take_geometry(free, *this, options);
    format = of_sound() ? dialect.format : "csv";

    // Words come before numbers, and those before a column that is empty.
    const auto best_first = [&](std::vector<std::size_t> columns) {
        std::ranges::stable_sort(columns, {}, [&](std::size_t column) {
            const auto row = std::ranges::find_if(
                sample, [&](const auto& cells) { return !cells[column].empty(); });
            return row == sample.end() ? 2 : to_number((*row)[column]) ? 1 : 0;
        });
        return columns;
    };
    const auto denied = [&](std::string_view kind) {
        const auto named = options.columns.find(kind);
        return named != options.columns.end() && named->second == no_column;
    };
    // Timelapse's RelativePath is the folder of its File.
    if (!of_sound() && free.find("file") != not_found && free.find("deleteflag") != not_found)
        folder = free.take(free.all("relativepath"));
    image = free.take(best_first(free.all(headers::image)));
    if (image == not_found && !of_sound()) image = free.take(free.all(headers::image_if_no_other));
    if (!denied("label")) labels = best_first(free.all(headers::label));
    free.take(labels);
    scores = free.all(headers::score);
    if (scores.empty()) {
        scores = free.rest([](std::string_view key) {
            const auto is_part = [key](std::string_view part) {
                return key.find(part) != not_found;
            };
            return any_word(headers::score_parts, is_part) &&
                   !any_word(headers::not_score_parts, is_part);
        });
    }
    if (denied("score")) scores.clear();
    if (of_sound()) {
        free.take_each({headers::low, headers::high}, band);
        if (dialect.whole_band) band.clear();
        if (header_key(image == not_found ? "" : header[image]) == "infile")
            folder = free.take(free.all("folder"));
        file_offset = free.take(free.all(headers::file_offset));
        selection = free.take(free.all("selection"));
        free.take(free.all("view"));
        free.take(free.all(headers::length));
    } else {
        free.take_pair(headers::image_size, image_size);
    }
    others = free.rest([](std::string_view /*key*/) { return true; });
}

std::string_view header_format(const Table::Row& header, const ReadOptions& options) {
    // The thousands of tables in a folder have one header.
    thread_local std::vector<std::string> last;
    thread_local std::string_view last_format;
    const bool usual = options.columns.empty() && !options.shape;
    if (usual && std::ranges::equal(header, last)) return last_format;
    const CsvColumns columns(header, options);
    if (!columns.complete()) return {};
    if (usual) {
        last.assign(header.begin(), header.end());
        last_format = columns.format;
    }
    return columns.format;
}

std::string_view table_format(std::string_view text, const ReadOptions& options) {
    // A title and notes may stand above the header.
    for (int lines = 0; lines < 20 && !text.empty(); ++lines) {
        std::string line(text.substr(0, text.find_first_of("\r\n")));
        text = trimmed(text.substr(line.size()));
        if (line.empty() || is_digit(line.front())) continue;
        std::erase(line, '"');
        for (const char separator : {'\t', ',', ';', '|'}) {
            if (line.find(separator) == not_found) continue;
            const std::vector<std::string> cells = split(line, separator);
            if (const auto format = header_format({cells.begin(), cells.end()}, options);
                !format.empty())
                return format;
        }
    }
    return {};
}

std::optional<double> unit_scale(std::string_view name) {
    for (const headers::Unit& unit : headers::units) {
        if (is_listed(header_key(name), unit.names)) return unit.scale;
    }
    return std::nullopt;
}

bool names_an_image(std::string_view header) {
    return is_listed(header_key(header), headers::image);
}

bool names_an_aside(std::string_view header) {
    return is_listed(header_key(header), headers::asides) || names_an_image(header);
}

void validate_columns(const ColumnNames& names) {
    for (const auto& entry : names) parse_enum<Index>("kind of column", entry.first, column_kinds);
}

}  // namespace detmetrics::io
