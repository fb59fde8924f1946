// Polygons for code that links detmetrics::io and would rather not compile Boost.Geometry.
#pragma once

#include <memory>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/ring.hpp"

namespace detmetrics::io {

struct MadePolygon {
    std::shared_ptr<const detail::Outline> outline;
    bool repaired = false;
};

/// See Polygon in geometry/polygon.hpp.
MadePolygon make_polygon(const std::vector<Ring>& parts, const std::vector<Ring>& holes = {});

/// Null unless `outline` is a polygon.
const std::vector<Ring>* polygon_rings(const detail::Outline* outline);

/// From what `polygon_rings` gave.
std::shared_ptr<const detail::Outline> restore_polygon(std::vector<Ring> rings);

}  // namespace detmetrics::io
