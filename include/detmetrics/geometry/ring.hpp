// A closed outline, given by its corners: what polygons and masks are both drawn from.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "detmetrics/core/coordinates.hpp"

namespace detmetrics {

/// The last corner joins the first.
using Ring = std::vector<Point>;

namespace detail {

/// Reads x, y, x, y and so on.
inline Ring ring_of(std::span<const double> coordinates) {
    if (coordinates.empty() || coordinates.size() % 2 != 0) {
        throw Error("expected pairs of x and y, but there are ", coordinates.size(), " numbers");
    }
    Ring ring;
    ring.reserve(coordinates.size() / 2);
    for (std::size_t i = 0; i < coordinates.size(); i += 2) {
        validate({.x = coordinates[i], .y = coordinates[i + 1]});
        ring.push_back({coordinates[i], coordinates[i + 1]});
    }
    return ring;
}

inline Ring ring_of(const Box& box) {
    return {
        {box.x, box.y}, {box.x, box.bottom()}, {box.right(), box.bottom()}, {box.right(), box.y}};
}

/// `ring` after a clockwise turn about `pivot`.
inline Ring turned(Ring ring, double degrees, Point pivot) {
    const double cos = std::cos(degrees * std::numbers::pi / 180);
    const double sin = std::sin(degrees * std::numbers::pi / 180);
    for (Point& corner : ring) {
        const Point arm{corner.x - pivot.x, corner.y - pivot.y};
        corner = {pivot.x + arm.x * cos - arm.y * sin, pivot.y + arm.x * sin + arm.y * cos};
    }
    return ring;
}

/// The bounds of corners that come one at a time.
class CornerBounds {
public:
    void add(Point corner) {
        low_ = {std::min(low_.x, corner.x), std::min(low_.y, corner.y)};
        high_ = {std::max(high_.x, corner.x), std::max(high_.y, corner.y)};
    }
    /// An empty box if there were none.
    [[nodiscard]] Box box() const {
        return low_.x > high_.x ? Box{} : Box::from_corners(low_.x, low_.y, high_.x, high_.y);
    }

private:
    Point low_{HUGE_VAL, HUGE_VAL};
    Point high_{-HUGE_VAL, -HUGE_VAL};
};

inline Box bounds_of(std::span<const Ring> rings) {
    CornerBounds around;
    for (const Ring& ring : rings) {
        for (const Point& corner : ring) around.add(corner);
    }
    return around.box();
}

}  // namespace detail

}  // namespace detmetrics
