// Which column of a table of objects holds what.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {

/// Columns by number; `not_found` where the table has none.
struct CsvColumns {
    enum class Geometry : std::uint8_t { corners, corner_and_size, centre_and_size, point };

    std::size_t image = not_found;
    std::size_t label = not_found;
    std::size_t score = not_found;
    std::size_t image_width = not_found;
    std::size_t image_height = not_found;
    Geometry geometry = Geometry::corners;
    std::vector<std::size_t> coordinates{};  ///< Four, two for a point, or none if not found.
    std::vector<std::size_t> others{};

    /// `first_row` may be empty. It tells a column of class names from one of class numbers.
    CsvColumns(const Table::Row& header, const ColumnNames& names,
               const std::vector<std::string>& first_row = {});

    [[nodiscard]] bool complete() const { return image != not_found && !coordinates.empty(); }
};

/// Whether a header is one of the usual ones for the image's name or id.
bool names_an_image(std::string_view header);

/// Throws Error if `names` has a key that is no kind of column.
void validate(const ColumnNames& names);

}  // namespace detmetrics::io
