// Well-known text, in which GeoPandas and DeepForest write a point or a polygon into a cell.
#pragma once

#include <string_view>
#include <vector>

#include "detmetrics/geometry/ring.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// A ring for each polygon, one ring of one point for a point, or none if it is EMPTY. A hole is
/// joined to the ring around it by a cut of no width. Throws Error on any other geometry.
std::vector<Ring> parse_wkt(std::string_view text);

}  // namespace detmetrics::io
