#include "detmetrics/geometry/polygon.hpp"
#include "detmetrics/io/polygon.hpp"
#include "internal.hpp"

namespace detmetrics::io {

MadePolygon make_polygon(const std::vector<Ring>& parts, const std::vector<Ring>& holes) {
    Polygon polygon(std::span<const Ring>{parts}, holes);
    const bool repaired = polygon.repaired();
    return {outline_of(std::move(polygon)), repaired};
}

const std::vector<Ring>* polygon_rings(const Outline* outline) {
    const auto* polygon = shape_in<Polygon>(outline);
    return polygon == nullptr ? nullptr : &polygon->rings();
}

std::shared_ptr<const Outline> restore_polygon(std::vector<Ring> rings) {
    return outline_of(Polygon::from_rings(std::move(rings)));
}

}  // namespace detmetrics::io
