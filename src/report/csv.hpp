// CSV as RFC 4180 has it, safe to open in a spreadsheet.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "detmetrics/core/text.hpp"
#include "internal.hpp"

namespace detmetrics::report {

class CsvWriter {
public:
    /// Appends cells to the current row. An empty optional, or NaN, is an empty cell.
    template <class... Cells>
    CsvWriter& cells(const Cells&... values) {
        ((write(values), text_ += ','), ...);
        return *this;
    }

    void end_row() { text_.back() = '\n'; }

    [[nodiscard]] std::string text() && { return std::move(text_); }

private:
    void write(std::string_view value) {
        // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        const bool formula = value.find_first_of("=+-@\t\r") == 0 && !to_number(value);
        const bool quoted = formula || value.find_first_of(",;\"\t\r\n") != not_found;
        if (quoted) text_ += formula ? "\"'" : "\"";
        for (const char c : value) text_.append(c == '"' ? 2 : 1, c);
        if (quoted) text_ += '"';
    }

    template <class Number>
        requires std::is_arithmetic_v<Number>
    void write(Number value) {
        if (!std::isnan(value)) fmt::format_to(std::back_inserter(text_), "{}", value);
    }

    template <class Value>
    void write(const std::optional<Value>& value) {
        if (value) write(*value);
    }

    std::string text_;
};

}  // namespace detmetrics::report
