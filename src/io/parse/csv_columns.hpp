// Which column of a table holds what, for pictures and for sound.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {

/// Columns by number; `not_found` where the table has none.
struct CsvColumns {
    enum class Geometry : std::uint8_t {
        corners,
        corner_and_size,
        centre_and_size,
        point,
        wkt,
        start_and_end,
        start_and_length,
    };

    std::string_view format{};  ///< "csv" for pictures, or else the tool whose sounds these are.
    std::size_t image = not_found;
    std::vector<std::size_t> labels{};  ///< All that could be the class, the likeliest first.
    std::vector<std::size_t> scores{};  ///< Likewise.
    Geometry geometry = Geometry::corners;
    std::vector<std::size_t> coordinates{};  ///< As many as `geometry` needs, or none.
    std::vector<std::size_t> image_size{};
    std::vector<std::size_t> band{};      ///< A sound's low and high frequency.
    std::size_t folder = not_found;       ///< Of the image or recording.
    std::size_t file_offset = not_found;  ///< The start, where times run on from file to file.
    std::size_t selection = not_found;
    std::vector<std::size_t> others{};
    /// For each column, what turns the unit in its header into seconds, Hz or a share of 1.
    std::vector<double> scale{};

    /// `sample` holds the first rows, if they are known. It tells names from numbers.
    CsvColumns(const Table::Row& header, const ReadOptions& options,
               const Table::Sample& sample = {});

    [[nodiscard]] bool of_sound() const { return geometry >= Geometry::start_and_end; }
    /// Whether it names a file and a class, and no place.
    [[nodiscard]] bool only_labels() const {
        return coordinates.empty() && image != not_found && !labels.empty();
    }
    [[nodiscard]] bool complete() const {
        return !coordinates.empty() && (of_sound() || image != not_found);
    }
};

/// The format of a table with this header, or nothing if it lacks a column.
std::string_view header_format(const Table::Row& header, const ReadOptions& options);

/// The format of the table that `text` starts with, or nothing if it has no complete header.
std::string_view table_format(std::string_view text, const ReadOptions& options);

/// How many seconds, Hz or pixels a unit such as "ms" is.
std::optional<double> unit_scale(std::string_view name);

/// Whether a header is one of the usual ones for the image's name or id.
bool names_an_image(std::string_view header);

/// Whether a header is one of the usual ones for what is neither a class nor a score.
bool names_an_aside(std::string_view header);

/// What `--column KIND=` is given to say that no column holds that.
inline constexpr std::string_view no_column = "none";

/// Throws Error if `names` has a key that is no kind of column.
void validate_columns(const ColumnNames& names);

}  // namespace detmetrics::io
