#include "io/formats/object_table.hpp"

#include <algorithm>

#include "detmetrics/core/decide.hpp"
#include "io/formats/dialect.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Make Sense, in older releases, and keras-retinanet write no header.
void supply_known_header(Table& table) {
    std::string pattern;
    for (const std::string& cell : table.header())
        pattern += is_picture(cell) ? 'p' : to_number(cell) ? '#' : 'w';
    if (table.header().back().empty()) pattern.pop_back();  // Each row ends in a separator.
    if (pattern.size() == 6 && pattern.starts_with("p####"))
        table.supply_header({"image", "xmin", "ymin", "xmax", "ymax", "label"});
    if (pattern.size() == 8 && pattern.ends_with("####p##"))
        table.supply_header({"label", "x", "y", "w", "h", "image", "width", "height"});
    if (pattern.size() == 6 && pattern.ends_with("##p##"))
        table.supply_header({"label", "x", "y", "image", "image_width", "image_height"});
}

/// Labels are scored by presence only if no column could be a place under an unusual header.
void require_no_hidden_place(const Table& table, const CsvColumns& columns) {
    std::vector<std::string> numeric;
    std::size_t numbers = 0;
    for (const std::size_t column : columns.others) {
        const std::string key = header_key(table.header()[column]);
        const auto row = std::ranges::find_if(
            table.sample(), [&](const auto& cells) { return !cells[column].empty(); });
        if (row == table.sample().end() || names_an_aside(key) ||
            is_among(key, {"eventid", "sequenceid", "deploymentid", "cameraid", "framenum", "year",
                           "month", "day", "temperature", "elevation", "rating"}))
            continue;
        std::string cell = (*row)[column];
        std::ranges::replace_if(
            cell, [](char c) { return std::string_view("[](),;").find(c) != not_found; }, ' ');
        std::vector<std::string> words = split(cell, ' ');
        std::erase(words, "");
        const auto is_number = [](const std::string& word) { return to_number(word).has_value(); };
        if (words.empty() || !std::ranges::all_of(words, is_number)) continue;
        numeric.push_back(table.header()[column]);
        numbers += words.size() > 2 || (*row)[column].find(',') == not_found ? words.size() : 1;
    }
    if (numbers < 2) return;
    throw Error(table.source(),
                ": no columns hold a box, a point or a sound under the usual headers, but ",
                examples(numeric, 8),
                " hold numbers.\nSay which is which, like --column xmin=NAME or --column "
                "start=NAME. If it has only labels, pass --presence image");
}

CsvColumns find_columns(Table& table, const ReadOptions& options) {
    const auto find = [&] {
        return CsvColumns({table.header().begin(), table.header().end()}, options, table.sample());
    };
    CsvColumns columns = find();
    if (columns.complete()) return columns;
    supply_known_header(table);
    columns = find();
    if (columns.complete()) return columns;
    for (const auto& [kind, name] : options.columns) {
        if (name != no_column &&
            std::ranges::count(table.header(), header_key(name), header_key) == 0)
            throw Error(table.source(), ": ", unknown("column", name, table.header()).what());
    }
    if (columns.only_labels()) {
        if (!options.presence && options.format != "labels")
            require_no_hidden_place(table, columns);
        return columns;
    }
    const bool imageless = columns.image == not_found;
    throw Error(table.source(), ": ",
                !columns.coordinates.empty()
                    ? "no column names the image"
                    : "no columns hold a box (xmin, ymin, xmax, ymax; or x, y, width, height), a "
                      "point (x, y), a WKT geometry or a sound (start, end)",
                ". The header has ", examples(table.header(), 12), ".\nSay which is which, like ",
                imageless ? "--column image=NAME" : "--column xmin=NAME or --column start=NAME",
                columns.coordinates.empty() ? concat(".\n", what_is_read()) : "");
}

}  // namespace

ObjectTable::ObjectTable(const std::string& path, const ReadOptions& options, Annotations& side)
    : Table(path, options.csv.empty() ? read_text(path) : std::string(options.csv),
            [&](const Row& cells) {
                return !header_format(cells, options).empty() ||
                       CsvColumns(cells, options).only_labels();
            }),
      columns(find_columns(*this, options)),
      label_column(columns.labels.empty() ? not_found : columns.labels.front()),
      truth_(options.side == Side::truth) {
    choose_score(side);
    std::erase(columns.others, score_column);
    report(side);
}

void ObjectTable::choose_score(Annotations& side) {
    Question question{.source = source(), .subject = "the score"};
    std::vector<std::size_t> distinct;
    for (const std::size_t column : columns.scores) {
        const auto holds_number = [&](const auto& cells) {
            return !cells[column].empty() &&
                   cells[column].find_first_not_of("0123456789.,+-eE% ") == not_found;
        };
        const auto same = [&](std::size_t other) {
            return std::ranges::all_of(
                sample(), [&](const auto& cells) { return cells[column] == cells[other]; });
        };
        if (std::ranges::none_of(sample(), holds_number) || std::ranges::any_of(distinct, same))
            continue;
        distinct.push_back(column);
        question.readings.push_back({concat("'", header()[column], "'"),
                                     concat("pass --column score=", shell_word(header()[column]))});
    }
    if (!distinct.empty()) score_column = distinct[truth_ ? 0 : decide(question, side.notes)];
    // One that holds words is then an error, at the row that has the first.
    if (distinct.empty() && !truth_ && !columns.scores.empty()) score_column = columns.scores[0];
}

void ObjectTable::report(Annotations& side) const {
    Doubts& doubts = side.doubts;
    for (const std::string& name : header()) doubts.headers.intern(name);
    const auto took = [&](const std::string& kind, const std::vector<std::size_t>& taken) {
        if (taken.empty() || taken.front() == not_found) return;
        std::string names;
        for (const std::size_t column : taken)
            names += concat(names.empty() ? "" : ", ", header()[column]);
        doubts.taken[kind].intern(names);
    };
    took("image", {columns.image});
    took("label", {label_column});
    if (!truth_) took("score", {score_column});
    took(columns.of_sound() ? "time" : "shape", columns.coordinates);
    took("frequency", columns.band);
    for (const std::size_t column : columns.labels) {
        if (column == label_column) continue;
        if (header()[column] == header()[label_column])
            throw Error(source(), ": two columns are headed '", header()[column], "'. Rename one");
        doubts.class_columns.intern(header()[column]);
    }
}

double ObjectTable::measure(std::size_t column) const {
    // A division is exact where 0.001 is not.
    const auto scaled = [](double value, double scale) {
        return scale < 1 ? value / (1 / scale) : value * scale;
    };
    const std::string_view text = cell(column);
    if (!text.empty() && !is_digit(text.back())) {
        const std::size_t unit = text.find_last_of("0123456789") + 1;
        if (const auto scale = unit_scale(text.substr(unit)))
            return scaled(parse_number(trimmed(text.substr(0, unit)), header()[column]), *scale);
    }
    if (text.find(':') == not_found) return scaled(number(column), columns.scale[column]);
    double seconds = 0;
    for (const std::string& part : split(cell(column), ':'))
        seconds = 60 * seconds + parse_number(part, header()[column]);
    return seconds;
}

std::optional<double> ObjectTable::score() const {
    const std::string_view text = cell(score_column);
    if (text.empty()) return std::nullopt;
    if (truth_) {
        // It is only a sign of swapped files, which a rating from 1 to 5 is not.
        std::string plain(text.substr(0, text.find('%')));
        std::ranges::replace(plain, ',', '.');
        const auto value = to_number(plain);
        return value > 5 ? *value / 100 : value;
    }
    if (text.ends_with('%'))
        return parse_number(trimmed(text.substr(0, text.size() - 1)), header()[score_column]) / 100;
    return columns.scale[score_column] == 1 ? number(score_column) : number(score_column) / 100;
}

}  // namespace detmetrics::io
