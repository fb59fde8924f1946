// Tables in which a person has judged detections, or counted the animals on images.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "detmetrics/io/decisions.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {

class CheckedTable : public Table {
public:
    /// The header is the first row that has one of `telling`, as `header_key` spells them.
    CheckedTable(const Source& source, const ColumnNames& names,
                 const std::vector<std::string>& telling);

    /// The column that the user named for `kind`, or else the one headed so, or `not_found`.
    [[nodiscard]] std::size_t find(std::string_view kind) const;
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column == not_found ? std::string_view() : row()[column];
    }
    /// Whether `sample` wrote it. Throws Error if a later release did.
    [[nodiscard]] bool is_checklist() const;

    template <class AddRow>
    void for_each_row(const AddRow& add_row) {
        while (next()) {
            if (!is_total(columns.image)) located([&] { return place(); }, add_row);
        }
    }

    const ColumnNames& names;
    CsvColumns columns;
};

/// Whether a cell is still to be filled in.
bool is_unanswered(std::string_view cell);

/// The truth in a table of images and counts, or nothing if `source` is something else. An image
/// whose count is blank is unlabelled.
std::optional<Annotations> read_counts(const Source& source, const ColumnNames& names);

/// The chance of each image on a checklist, by its row in `survey`. Nothing if `source` is not one.
std::vector<std::pair<Index, double>> read_chances(const Source& source, const Images& survey);

}  // namespace detmetrics::io
