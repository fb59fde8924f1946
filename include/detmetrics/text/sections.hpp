// A report as a list of titled tables, which read the same in a terminal and in Markdown.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/text/table.hpp"

namespace detmetrics::detail {

struct Section {
    using Row = std::vector<std::string>;

    std::string title{};
    std::vector<Row> rows{};  ///< The header first. With no others, the section is left out.
    std::size_t left = 1;     ///< This many columns align left, and the rest right.
    std::string note{};

    /// Keeps the first `most` rows, and says in the note how many more there are.
    void shorten(std::size_t most) {
        if (rows.size() <= most + 1) return;
        note = concat(trimmed(concat("... and ", rows.size() - most - 1, " more. ", note)));
        rows.resize(most + 1);
    }
    /// Removes the columns that have nothing under the header.
    void drop_empty_columns() {
        for (std::size_t column = rows[0].size(); column-- > 0;) {
            const auto filled = [&](const Row& row) { return !row[column].empty(); };
            if (std::any_of(rows.begin() + 1, rows.end(), filled)) continue;
            for (Row& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
            if (column < left) --left;
        }
    }
};

inline std::string sections_text(const std::vector<Section>& sections) {
    std::string text;
    for (const Section& section : sections) {
        if (section.rows.size() < 2) continue;
        if (!section.title.empty()) text += concat('\n', printable(section.title));
        text += concat('\n', text_table(section.rows, section.left));
        if (!section.note.empty()) text += section.note + '\n';
    }
    return text;
}

/// Text that stays text: it cannot become a tag, a link, a mention or the end of a cell.
inline std::string markdown_text(std::string_view text) {
    // An underscore between two letters or digits marks nothing.
    const auto in_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    const auto plain = [&](const char& c) {
        const auto at = static_cast<std::size_t>(&c - text.data());
        return in_word(at) || std::string_view(" .,=+-%()").find(c) != not_found ||
               (c == '_' && in_word(at - 1) && in_word(at + 1));
    };
    if (std::ranges::all_of(text, plain) && text.find("www.") == not_found)
        return std::string(text);
    std::string fence = "`";
    while (text.find(fence) != not_found) fence += '`';
    std::string code;
    for (const char c : printable(text)) code += c == '|' ? "\\|" : std::string(1, c);
    return concat(fence, ' ', code, ' ', fence);
}

/// Cells may hold anything. Titles and notes must be the program's own words.
inline std::string sections_markdown(const std::vector<Section>& sections) {
    std::string text;
    for (const Section& section : sections) {
        if (section.rows.size() < 2) continue;
        text += section.title.empty() ? "\n" : concat("\n**", section.title, "**\n\n");
        for (const Section::Row& row : section.rows) {
            for (const std::string& cell : row) text += concat("| ", markdown_text(cell), ' ');
            text += "|\n";
            if (&row != section.rows.data()) continue;
            for (std::size_t i = 0; i < row.size(); ++i) text += i < section.left ? "|---" : "|--:";
            text += "|\n";
        }
        if (!section.note.empty()) text += concat('\n', section.note, '\n');
    }
    return text;
}

}  // namespace detmetrics::detail
