#include "io/formats/pictures/text/label_rows.hpp"

#include <algorithm>

#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::size_t fewest_values = 5;

bool parts_words(char c) { return c == ' ' || c == '\t'; }

bool starts_as_number(std::string_view word) {
    return !word.empty() &&
           (is_digit(word[0]) || word[0] == '.' || word[0] == '-' || word[0] == '+');
}

}  // namespace

bool LabelRows::next() {
    while (!rest_.empty()) {
        const auto* const end =
            std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
        const std::string_view row = trimmed({rest_.begin(), end});
        rest_ = {end, rest_.end()};
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
        ++line_;
        if (row.find_first_not_of(",; \t") == not_found || row.starts_with('#')) continue;
        if (!split_at(';', row) && !split_at(',', row)) split_at_spaces(row);
        return true;
    }
    return false;
}

/// Fails where spaces part numbers, since commas are then decimal marks.
bool LabelRows::split_at(char separator, std::string_view row) {
    if (row.find(separator) == not_found) return false;
    words_.clear();
    for (std::size_t begin = 0; begin < row.size();) {
        const std::size_t end = std::min(row.find(separator, begin), row.size());
        std::string_view word = trimmed(row.substr(begin, end - begin));
        if (word.size() >= 2 && word.starts_with('"') && word.ends_with('"'))
            word = word.substr(1, word.size() - 2);
        if (starts_as_number(word) && std::ranges::any_of(word, parts_words)) return false;
        words_.push_back(word);
        begin = end + 1;
    }
    while (words_.size() > 1 && words_.back().empty()) words_.pop_back();
    return words_.size() >= fewest_values || std::ranges::none_of(row, parts_words);
}

void LabelRows::split_at_spaces(std::string_view row) {
    words_.clear();
    words_.reserve(8);
    while (!row.empty()) {
        const auto* const end = std::ranges::find_if(row, parts_words);
        const std::string_view word(row.begin(), end);
        if (!starts_as_number(word) && !words_.empty() && !starts_as_number(words_.back()) &&
            !to_number(word)) {
            words_.back() = {words_.back().begin(), end};
        } else {
            words_.push_back(word);
        }
        row = trimmed({end, row.end()});
    }
}

bool is_numeral(std::string_view word) {
    return starts_as_number(word) && word.find_first_not_of("0123456789+-.,eE") == not_found &&
           std::ranges::any_of(word, is_digit);
}

bool starts_with_label_row(std::string_view text) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    LabelRows rows(text);
    if (!rows.next() || rows.words().size() < fewest_values) return false;
    // A row that names its picture belongs to a table.
    return std::ranges::all_of(rows.words().subspan(1, 4), is_numeral) &&
           std::ranges::none_of(rows.words(), is_picture);
}

}  // namespace detmetrics::io
