// The caller's own type of rectangle, as a Box.
#pragma once

#include <concepts>

#include "detmetrics/core/coordinates.hpp"

namespace detmetrics {

/// Specialise this with `static Box box(const R&)` for a rectangle of your own. One with the
/// members x, y, width and height, such as cv::Rect2f, needs nothing.
template <class R>
struct RectangleTraits {
    static Box box(const R& r)
        requires requires { r.x + r.y + r.width + r.height; }
    {
        return {static_cast<double>(r.x), static_cast<double>(r.y), static_cast<double>(r.width),
                static_cast<double>(r.height)};
    }
};

template <class R>
concept RectangleLike = requires(const R& r) {
    { RectangleTraits<R>::box(r) } -> std::same_as<Box>;
};

template <RectangleLike R>
Box bounds(const R& rectangle) {
    return RectangleTraits<R>::box(rectangle);
}

}  // namespace detmetrics
