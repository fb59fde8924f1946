// Formats that say which classes are in an image or a window of time, and not where.
#pragma once

#include <string>
#include <string_view>

#include "io/formats/dialect.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {

Annotations read_camtrap_dp(const Listing& listing, const ReadOptions& options);
Annotations read_wildlife_insights(const Listing& listing, const ReadOptions& options);
Annotations read_species_columns(const Listing& listing, const ReadOptions& options);

/// Whether a table has a column for each species.
bool shows_species_columns(const FileStart& file);

/// The format of a folder that holds a whole package or download, or null.
const Format* package_format(const Listing& listing);

/// Whether a label says that nobody could tell, so that its image has no truth.
bool means_unknown(std::string_view label);

/// A table whose columns have fixed names.
class NamedTable : public Table {
public:
    /// The header is the row that has the column `telling`. `text` stands for the file, if given.
    NamedTable(const std::string& path, std::string_view telling, std::string_view text = {});

    /// `not_found` if there is none.
    [[nodiscard]] std::size_t find(std::string_view name) const;
    /// Throws Error if there is none.
    [[nodiscard]] std::size_t require(std::string_view name) const;
    /// Empty for a column that is not there, and for R's "NA".
    [[nodiscard]] std::string_view cell(std::size_t column) const;
};

}  // namespace detmetrics::io
