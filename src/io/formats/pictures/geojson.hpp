// GeoJSON: points and polygons on the ground, placed on the georeferenced pictures that show them.
#pragma once

#include "io/formats/dialect.hpp"

namespace detmetrics::io {

bool shows_geojson(const FileStart& file);
Annotations read_geojson(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace detmetrics::io
