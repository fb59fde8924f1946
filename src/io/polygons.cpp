#include "detmetrics/geometry/polygon.hpp"
#include "io/outlines.hpp"

namespace detmetrics::io {

MadePolygon make_polygon(const std::vector<Ring>& parts, const std::vector<Ring>& holes) {
    Polygon polygon(std::span<const Ring>{parts}, holes);
    const bool repaired = polygon.repaired();
    return {outline_of(std::move(polygon)), repaired};
}

}  // namespace detmetrics::io
