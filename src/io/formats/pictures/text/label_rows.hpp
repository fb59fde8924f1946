// Text with a row for each object and no header, whose values stand between spaces, commas or
// semicolons.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "io/parse/files.hpp"

namespace detmetrics::io {

using Words = std::span<const std::string_view>;

/// Walks through the rows of a text, past blank lines and comments.
class LabelRows {
public:
    explicit LabelRows(std::string_view text) : rest_(text) {}

    bool next();
    [[nodiscard]] std::size_t line() const { return line_; }
    /// At least one. A name of several words is one value.
    [[nodiscard]] Words words() const { return words_; }

private:
    bool split_at(char separator, std::string_view row);
    void split_at_spaces(std::string_view row);

    std::string_view rest_;
    std::vector<std::string_view> words_;
    std::size_t line_ = 0;
};

/// Calls `visit(words, line)` on each row of a file. Errors say "FILE, line N: ...".
template <class Visit>
void for_label_rows(const File& file, const Visit& visit) {
    const std::string text = read_text(file);
    LabelRows rows(text);
    located([&] { return concat(file.name(), ", line ", rows.line()); },
            [&] {
                while (rows.next()) visit(rows.words(), rows.line());
            });
}

/// Whether `word` is a number, as parse_number takes them.
bool is_numeral(std::string_view word);

inline bool is_whole(double number) { return number == std::floor(number); }

/// Whether `text` starts with a class and at least four numbers.
bool starts_with_label_row(std::string_view text);

}  // namespace detmetrics::io
