// Names and numbers for a terminal, and aligned columns of them.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

/// Calls `visit(bytes, code point)` for each character. A byte that is not UTF-8 stands as U+FFFD.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
    for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
        const auto byte = [&](std::size_t i) -> unsigned {
            return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
        };
        size = byte(0) < 0xC0 ? 1 : byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
        unsigned code = size > 1 ? byte(0) & (0x7FU >> size) : byte(0) < 0x80 ? byte(0) : 0xFFFD;
        for (std::size_t i = 1; i < size; ++i) {
            code = code << 6U | (byte(i) & 0x3FU);
            if ((byte(i) & 0xC0U) == 0x80) continue;
            code = 0xFFFD;
            size = 1;
        }
        visit(text.substr(0, size), code);
    }
}

/// Whether `code` lies in one of the ranges, whose first and last are given in turn.
inline bool in_ranges(unsigned code, std::initializer_list<unsigned> ends) {
    const auto* const end = std::ranges::lower_bound(ends, code);
    return end != ends.end() && (*end == code || (end - ends.begin()) % 2 == 1);
}

/// `text` with controls, marks of direction and what XML cannot hold spelt out, so that a name
/// cannot drive the terminal.
inline std::string printable(std::string_view text) {
    std::string result;
    for_each_character(text, [&](std::string_view bytes, unsigned code) {
        if (!in_ranges(code, {0, 0x1F, 0x7F, 0x9F, 0x61C, 0x61C, 0x200E, 0x200F, 0x2028, 0x202E,
                              0x2066, 0x2069, 0xFFFE, 0xFFFF})) {
            result += bytes;
            return;
        }
        result += code < 0x80 ? "\\x" : "\\u";
        for (unsigned digit = code < 0x80 ? 2 : 4; digit-- > 0;)
            result += "0123456789abcdef"[(code >> (4 * digit)) & 15U];
    });
    return result;
}

/// The columns that `text` takes: two for each character of East Asia's scripts, and for an emoji.
inline std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    for_each_character(text, [&](std::string_view /*bytes*/, unsigned code) {
        const bool wide =
            in_ranges(code, {0x1100, 0x115F, 0x2E80, 0xA4CF, 0xAC00, 0xD7A3, 0xF900, 0xFAFF, 0xFE30,
                             0xFE6F, 0xFF00, 0xFF60, 0x1F300, 0x1F9FF, 0x20000, 0x3FFFD});
        width += wide ? 2 : 1;
    });
    return width;
}

inline std::string number_text(double value, std::chars_format format, int digits) {
    std::array<char, 400> text{};
    return {text.data(),
            std::to_chars(text.data(), text.data() + text.size(), value, format, digits).ptr};
}

/// To six significant digits.
inline std::string brief(double value) { return number_text(value, std::chars_format::general, 6); }

/// A figure to `digits` decimals, or "-" if it is undefined.
inline std::string figure_text(Figure figure, int digits = 3) {
    return figure ? number_text(*figure, std::chars_format::fixed, digits) : "-";
}

inline std::string signed_text(double value, int digits) {
    return concat(std::signbit(value) ? "" : "+", figure_text(value, digits));
}

/// What was read, as one line. Empty if there are no notes.
inline std::string notes_line(const std::vector<std::string>& notes) {
    std::string text;
    for (const std::string& note : notes) text += concat(text.empty() ? "" : "; ", printable(note));
    return text.empty() ? text : text + ".\n";
}

/// The rows under a rule below the first. The first `left` columns align left and the rest right.
inline std::string text_table(std::vector<std::vector<std::string>> rows, std::size_t left = 1) {
    std::vector<std::size_t> widths(rows.front().size());
    for (auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            row[column] = printable(row[column]);
            widths[column] = std::max(widths[column], display_width(row[column]));
        }
    }
    std::vector<std::string> rule;
    rule.reserve(widths.size());
    for (const std::size_t width : widths) rule.emplace_back(width, '-');
    rows.insert(rows.begin() + 1, rule);

    std::string text;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - display_width(row[column]), ' ');
            text += concat(column == 0 ? "" : "  ",
                           column < left ? row[column] + padding : padding + row[column]);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

}  // namespace detmetrics::detail
