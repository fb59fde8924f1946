#include "io/parse/table.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "detmetrics/core/error.hpp"
#include "detmetrics/core/interrupt.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// How many rows are looked at to find the layout, and to learn how numbers are written.
constexpr std::size_t layout_rows = 60;
constexpr std::size_t sample_rows = 1000;
constexpr std::size_t layout_bytes = std::size_t{1} << 20U;
constexpr std::string_view no_break_space = "\u00A0";

std::string_view without_padding(std::string_view cell) {
    const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
    if (cell.empty() || (plain(cell.front()) && plain(cell.back()))) return cell;
    cell = trimmed(cell);
    while (cell.starts_with(no_break_space)) cell = trimmed(cell.substr(2));
    while (cell.ends_with(no_break_space)) cell = trimmed(cell.substr(0, cell.size() - 2));
    return cell;
}

std::size_t filled_cells(const Table::Row& row) {
    return row.size() - static_cast<std::size_t>(std::ranges::count(row, std::string_view()));
}

/// The number of cells up to the last that is not empty.
std::size_t row_extent(const Table::Row& row) {
    std::size_t extent = row.size();
    while (extent > 0 && row[extent - 1].empty()) --extent;
    return extent;
}

/// Whether the marks in `number` stand where those between thousands do: "1,234" or "12.345.678".
bool groups_thousands(std::string_view number, char mark) {
    if (number.starts_with('-')) number.remove_prefix(1);
    const std::size_t first = number.find(mark);
    if (first == 0 || first > 3 || number.front() == '0' || (number.size() - first) % 4 != 0)
        return false;
    for (std::size_t i = 0; i < number.size(); ++i) {
        if (i % 4 == first % 4 ? number[i] != mark : !is_digit(number[i])) return false;
    }
    return true;
}

bool shows_decimal_mark(std::string_view cell, char mark) {
    return cell.find_first_not_of("-0123456789.,") == not_found &&
           std::ranges::count(cell, mark) == 1 && cell.find(mark) == cell.find_last_of(".,") &&
           !groups_thousands(cell, mark);
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != not_found; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

}  // namespace

Table::Table(std::string source, std::string text, const HeaderTest& is_header)
    : source_(std::move(source)), text_(std::move(text)) {
    choose_separator();
    find_header(is_header);
    take_sample();
}

std::string Table::place() const { return concat(source_, ", line ", line_); }

bool Table::is_total(std::size_t key) const {
    return row_[0].size() <= 6 && (key == 0 || key == not_found || row_[key].empty()) &&
           is_among(lowercase(row_[0]), {"total", "totals", "sum"});
}

/// The cursor is on an opening quote, and ends after the closing one.
std::string_view Table::take_quoted() {
    const std::size_t begin = at_.offset + 1;
    std::size_t end = text_.find('"', begin);
    bool escaped = false;
    for (; end != not_found && text_[end + 1] == '"'; end = text_.find('"', end + 2))
        escaped = true;
    unclosed_quote_ = end == not_found;
    std::string_view cell = std::string_view(text_).substr(begin, end - begin);
    at_.offset = unclosed_quote_ ? text_.size() : end + 1;
    at_.line += static_cast<std::size_t>(std::ranges::count(cell, '\n'));
    if (escaped) {
        replace_all(unescaped_.emplace_back(cell), "\"\"", "\"");
        cell = unescaped_.back();
    }
    // The apostrophe that keeps a spreadsheet from running the text as a formula.
    if (cell.starts_with('\'') && cell.find_first_of("=+-@", 1) == 1) cell.remove_prefix(1);
    return cell;
}

bool Table::split_row() {
    row_.clear();
    if (!unescaped_.empty()) unescaped_.clear();
    unclosed_quote_ = false;
    if (at_.offset >= text_.size()) return false;
    line_ = at_.line;
    const char* const start = text_.data();
    const char* const end = start + text_.size();
    const auto cell_end = [end, separator = separator_](const char* at) {
        while (at != end && *at != separator && *at != '\n' && *at != '\r') ++at;
        return at;
    };
    const char* at = start + at_.offset;
    for (;; ++at) {
        while (*at == ' ') ++at;
        std::string_view cell;
        if (*at == '"') {
            at_.offset = static_cast<std::size_t>(at - start);
            cell = take_quoted();
            at = cell_end(start + at_.offset);
            const std::string_view after(start + at_.offset, at);
            if (!trimmed(after).empty()) cell = unescaped_.emplace_back(concat(cell, after));
        } else {
            const char* const begin = std::exchange(at, cell_end(at));
            cell = {begin, at};
        }
        row_.push_back(without_padding(cell));
        if (at == end || *at != separator_) break;
    }
    if (at != end) at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    at_ = {static_cast<std::size_t>(at - start), at_.line + 1};
    return true;
}

/// The one that cuts the most rows into equally many cells. Commas come last, as numbers hold them.
void Table::choose_separator() {
    std::pair<std::size_t, std::size_t> best;
    char chosen = ',';
    for (const char candidate : {'\t', ';', '|', ','}) {
        if (std::string_view(text_).substr(0, layout_bytes).find(candidate) == not_found) continue;
        separator_ = candidate;
        at_ = {};
        std::map<std::size_t, std::size_t> rows_by_width;
        for (std::size_t i = 0; i < layout_rows && split_row(); ++i) {
            if (filled_cells(row_) < 2) continue;
            const std::pair fit(++rows_by_width[row_.size()], row_.size());
            if (fit > best) std::tie(best, chosen) = std::pair(fit, candidate);
        }
    }
    separator_ = chosen;
}

void Table::find_header(const HeaderTest& is_header) {
    struct Candidate {
        Position at;
        std::size_t extent;
        bool gapless;
    };
    std::vector<Candidate> candidates;
    at_ = {};
    for (Position before; candidates.size() < layout_rows && split_row(); before = at_) {
        if (is_header(row_)) {
            candidates = {{before, 0, true}};
            break;
        }
        const std::size_t filled = filled_cells(row_);
        if (filled < 2 || row_.front().starts_with("# ")) continue;
        const auto margin = std::ranges::find_if_not(row_, &std::string_view::empty) - row_.begin();
        const std::size_t extent = row_extent(row_);
        candidates.push_back({before, extent, static_cast<std::size_t>(margin) + filled == extent});
    }
    if (candidates.empty())
        throw Error(source_, ": expected a table with a header and at least two columns");
    std::vector<Candidate> by_extent = candidates;
    std::ranges::sort(by_extent, {}, &Candidate::extent);
    const std::size_t usual = by_extent[by_extent.size() / 2].extent;
    const auto found = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
        return candidate.gapless && candidate.extent >= usual;
    });
    at_ = header_at_ = (found == candidates.end() ? candidates.front() : *found).at;
    split_row();
    header_.assign(row_.begin(), row_.end());
}

void Table::take_sample() {
    const Position first = at_;
    sample_.clear();
    while (sample_.size() < sample_rows && split_row()) {
        if (!holds_data()) continue;
        sample_.emplace_back(row_.begin(), row_.end()).resize(header_.size());
        for (const std::string_view cell : row_) {
            decimal_points_ = decimal_points_ || shows_decimal_mark(cell, '.');
            decimal_commas_ = decimal_commas_ || shows_decimal_mark(cell, ',');
        }
    }
    expected_rows_ = sample_.size() * (text_.size() / std::max<std::size_t>(at_.offset, 1) + 1);
    at_ = first;
}

void Table::supply_header(std::vector<std::string> header) {
    header_ = std::move(header);
    at_ = {};
    take_sample();
}

/// Not blank, a comment, or the header again where two files were joined.
bool Table::holds_data() const {
    if (row_.front().starts_with('#') || row_.front().starts_with("```"))
        return filled_cells(row_) > 1;
    return row_extent(row_) > 0 && !std::ranges::equal(row_, header_);
}

bool Table::next() {
    check_interrupt(line_);
    do {
        if (!split_row()) return false;
        if (unclosed_quote_) throw Error(place(), ": a quote is not closed");
    } while (!holds_data());
    if (row_extent(row_) > header_.size()) {
        throw Error(place(), ": the row has ", row_extent(row_), " cells, but the header has ",
                    header_.size(), ". Put cells that hold a '", separator_, "' in quotes");
    }
    row_.resize(header_.size());
    return true;
}

double Table::number(std::size_t column) const {
    if (!decimal_commas_ || decimal_points_) {
        if (const auto plain = to_number(row_[column]); plain && std::isfinite(*plain))
            return *plain;
    }
    return spelt_number(column);
}

double Table::spelt_number(std::size_t column) const {
    const std::string_view name = header_[column];
    std::string text(row_[column]);
    if (text.ends_with("px")) text = without_padding(text.substr(0, text.size() - 2));
    replace_all(text, "\u2212", "-");
    for (const std::string_view space : {no_break_space, std::string_view("\u202F")})
        replace_all(text, space, " ");
    const std::size_t last = text.find_last_of(".,");
    for (const char mark : {' ', '\'', ',', '.'}) {
        const bool is_last = last != not_found && text[last] == mark;
        if (!groups_thousands(is_last ? text : text.substr(0, last), mark)) continue;
        if (is_last && std::ranges::count(text, mark) == 1) {
            if (mark == ',' && decimal_points_ == decimal_commas_) {
                throw Error("'", name, "' holds ", text,
                            ", which could be a decimal or a number "
                            "over a thousand. Save numbers with a decimal point and no grouping");
            }
            if (mark == ',' ? decimal_commas_ : decimal_points_ || !decimal_commas_) break;
        }
        std::erase(text, mark);
        break;
    }
    return parse_number(text, name);
}

}  // namespace detmetrics::io
