// Points, which are matched by distance or by lying inside a box.
#pragma once

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/exact.hpp"

namespace detmetrics {

inline Box bounds(const Point& point) { return {.x = point.x, .y = point.y}; }

namespace detail {

inline double squared_distance(const Point& a, const Point& b) {
    return product(a.x - b.x, a.x - b.x) + product(a.y - b.y, a.y - b.y);
}

/// The edge counts as inside.
inline bool inside(const Point& point, const Box& box) {
    return box.x <= point.x && point.x <= box.right() && box.y <= point.y &&
           point.y <= box.bottom();
}

}  // namespace detail

}  // namespace detmetrics
