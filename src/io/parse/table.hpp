// A table as spreadsheets save it: any usual separator, a title above the header, blank rows,
// decimal commas. Cells stay text until they are asked for as numbers.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "internal.hpp"

namespace detmetrics::io {

class Table {
public:
    using Row = std::vector<std::string_view>;
    using Sample = std::vector<std::vector<std::string>>;
    using HeaderTest = std::function<bool(const Row&)>;

    /// The header is the first row that passes `is_header`, or else the first that spans the table.
    Table(std::string source, std::string text, const HeaderTest& is_header);
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

    [[nodiscard]] const std::string& source() const { return source_; }
    [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
    /// The first rows below the header, each as wide as it.
    [[nodiscard]] const Sample& sample() const { return sample_; }

    /// About how many rows there are, going by the length of the first.
    [[nodiscard]] std::size_t expected_rows() const { return expected_rows_; }

    /// Names the columns of a table whose first row turns out to be data.
    void supply_header(std::vector<std::string> header);

    /// Moves to the next row that holds data. Throws Error if it is wider than the header.
    bool next();
    [[nodiscard]] const Row& row() const { return row_; }
    [[nodiscard]] std::size_t line() const { return line_; }
    /// Whether the row is a spreadsheet's sum. `key` is the column that names the image.
    [[nodiscard]] bool is_total(std::size_t key) const;
    /// "FILE, line N".
    [[nodiscard]] std::string place() const;

    /// Throws Error if the cell is not a finite number, or could be either of two.
    [[nodiscard]] double number(std::size_t column) const;

private:
    struct Position {
        std::size_t offset = 0;
        std::size_t line = 1;
    };

    bool split_row();
    std::string_view take_quoted();
    void choose_separator();
    void find_header(const HeaderTest& is_header);
    void take_sample();
    [[nodiscard]] bool holds_data() const;
    [[nodiscard]] double spelt_number(std::size_t column) const;

    std::string source_;
    std::string text_;
    char separator_ = ',';
    Position at_;
    Position header_at_;
    std::size_t line_ = 0;
    std::size_t expected_rows_ = 0;
    Row row_;
    std::deque<std::string> unescaped_;
    bool unclosed_quote_ = false;
    std::vector<std::string> header_;
    Sample sample_;
    /// Whether some number shows that the mark is a decimal one.
    bool decimal_points_ = false;
    bool decimal_commas_ = false;
};

}  // namespace detmetrics::io
