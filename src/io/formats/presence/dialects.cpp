// The formats of presence. A table of file and species is read as any CSV file is.
#include <algorithm>
#include <array>

#include "io/formats/presence/presence.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

bool shows_camtrap_dp(const FileStart& file) {
    if (file.syntax == FileStart::Syntax::json)
        return file.has_key("resources") && file.has("camtrap");
    return file.has("observationLevel") && file.has("observationType");
}

bool shows_wildlife_insights(const FileStart& file) {
    return file.syntax == FileStart::Syntax::lines && file.has("wi_taxon_id");
}

constexpr auto presence_dialects = std::to_array<Format>({
    {"camtrap-dp", read_camtrap_dp, shows_camtrap_dp},
    {"wildlife-insights", read_wildlife_insights, shows_wildlife_insights},
    {"species-columns", read_species_columns, shows_species_columns},
});

}  // namespace

std::span<const Format> presence_formats() { return presence_dialects; }

const Format* package_format(const Listing& listing) {
    for (const std::string& name : listing.files) {
        if (name != "datapackage.json" && name != "observations.csv" &&
            !(name.starts_with("images") && name.ends_with(".csv")))
            continue;
        const FileStart file(listing.path_of(name));
        if (shows_camtrap_dp(file)) return presence_dialects.data();
        if (shows_wildlife_insights(file)) return &presence_dialects[1];
    }
    return nullptr;
}

bool means_unknown(std::string_view label) {
    return is_among(spelling_key(label), {"unknown", "unlabeled", "unlabelled", "unclassified",
                                          "ambiguous", "no cv result"});
}

NamedTable::NamedTable(const std::string& path, std::string_view telling, std::string_view text)
    : Table(path, text.empty() ? read_text(path) : std::string(text), [&](const Row& cells) {
          return std::ranges::count(cells, header_key(telling), header_key) > 0;
      }) {}

std::size_t NamedTable::find(std::string_view name) const {
    const auto found = std::ranges::find(header(), header_key(name), header_key);
    return found == header().end() ? not_found : static_cast<std::size_t>(found - header().begin());
}

std::size_t NamedTable::require(std::string_view name) const {
    if (const std::size_t column = find(name); column != not_found) return column;
    throw Error(source(), ": there is no column ", name, ". The header has ",
                examples(header(), 12));
}

std::string_view NamedTable::cell(std::size_t column) const {
    return column == not_found || row()[column] == "NA" ? std::string_view() : row()[column];
}

}  // namespace detmetrics::io
