#include "report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace detmetrics::report {
namespace {

/// The columns that `text` takes. fmt knows the wide scripts, and says so through its padding.
std::size_t display_width(const std::string& text) {
    const std::size_t ample = 2 * text.size();
    return ample - (fmt::formatted_size("{:<{}}", text, ample) - text.size());
}

}  // namespace

/// Controls, marks of direction, separators of lines, and what XML cannot hold.
constexpr auto unprintable = std::to_array<std::array<unsigned, 2>>({{0, 0x1F},
                                                                     {0x7F, 0x9F},
                                                                     {0x61C, 0x61C},
                                                                     {0x200E, 0x200F},
                                                                     {0x2028, 0x202E},
                                                                     {0x2066, 0x2069},
                                                                     {0xFFFE, 0xFFFF}});

std::string printable(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = [&](std::size_t i) -> unsigned {
            return at + i < text.size() ? static_cast<unsigned char>(text[at + i]) : 0U;
        };
        std::size_t more = (byte(0) & 0xE0U) == 0xC0 ? 1 : (byte(0) & 0xF0U) == 0xE0 ? 2 : 0;
        unsigned code = byte(0) & (more == 0 ? 0xFFU : 0x3FU >> more);
        for (std::size_t i = 1; i <= more; ++i) {
            code = code << 6U | (byte(i) & 0x3FU);
            if ((byte(i) & 0xC0U) != 0x80) more = 0;
        }
        const auto holds = [code](const auto& range) {
            return range[0] <= code && code <= range[1];
        };
        if ((more == 0 && byte(0) >= 0x80) || std::ranges::none_of(unprintable, holds)) {
            result += text[at];
            continue;
        }
        result += more == 0 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
        at += more;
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
