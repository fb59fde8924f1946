// A report as a list of titled tables, which read the same in a terminal and in Markdown.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "internal.hpp"

namespace detmetrics::report {

struct Section {
    using Row = std::vector<std::string>;

    std::string title{};
    std::vector<Row> rows{};  ///< The header first. With no others, the section is left out.
    std::size_t left = 1;     ///< This many columns align left, and the rest right.
    std::string note{};

    /// Keeps the first `most` rows, and says in the note how many more there are.
    void shorten(std::size_t most);
    /// Removes the columns that have nothing under the header.
    void drop_empty_columns();
};

std::string sections_text(const std::vector<Section>& sections);

/// Cells may hold anything. Titles and notes must be the program's own words.
std::string sections_markdown(const std::vector<Section>& sections);

/// Text that stays text: it cannot become a tag, a link, a mention or the end of a cell.
std::string markdown_text(std::string_view text);

}  // namespace detmetrics::report
