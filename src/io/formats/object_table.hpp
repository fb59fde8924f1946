// A table with a row for each object: what the readers of boxes and of sounds have in common.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {

class ObjectTable : public Table {
public:
    /// Tells `side` which columns it took. Throws Error if some are lacking, or two could be the
    /// score.
    ObjectTable(const std::string& path, const ReadOptions& options, Annotations& side);

    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column == not_found ? std::string_view() : row()[column];
    }
    /// In seconds or Hz, whatever the unit of the column or the cell. A time may read 00:01:30.5.
    [[nodiscard]] double measure(std::size_t column) const;
    [[nodiscard]] std::optional<double> score() const;

    /// Calls `add_row()` on each row but a total.
    template <class AddRow>
    void for_each_row(const AddRow& add_row) {
        while (next()) {
            if (!is_total(columns.image)) located([&] { return place(); }, add_row);
        }
    }

    CsvColumns columns;
    std::size_t label_column = not_found;
    std::size_t score_column = not_found;

private:
    void choose_score(Annotations& side);
    void report(Annotations& side) const;

    bool truth_;
};

}  // namespace detmetrics::io
