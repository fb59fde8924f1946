#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace detmetrics::report {
namespace {

/// The columns that `text` takes. fmt knows the wide scripts, and says so through its padding.
std::size_t display_width(const std::string& text) {
    const std::size_t ample = 2 * text.size();
    return ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result;
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        result += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, c);
    }
    return result;
}

std::string notes_line(const std::vector<std::string>& notes) {
    std::string text;
    for (const std::string& note : notes) text += concat(text.empty() ? "" : "; ", printable(note));
    return text.empty() ? text : text + ".\n";
}

std::string figure_text(Figure figure, int digits) {
    return figure ? fmt::format("{:.{}f}", *figure, digits) : "-";
}

std::string text_table(std::vector<std::vector<std::string>> rows, std::size_t left) {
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

}  // namespace detmetrics::report
