// Positions in an image: x runs right and y down, from the top left corner.
#pragma once

#include <cmath>
#include <compare>
#include <string_view>

#include "detmetrics/core/error.hpp"

namespace detmetrics {

struct Point {
    double x = 0;
    double y = 0;

    auto operator<=>(const Point&) const = default;
};

/// An upright rectangle, held as COCO holds it so that its IoU is pycocotools' to the last bit.
struct Box {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    /// Throws Error if the corners are inverted.
    static Box from_corners(double xmin, double ymin, double xmax, double ymax) {
        if (xmax < xmin) throw Error("xmax (", xmax, ") is left of xmin (", xmin, ")");
        if (ymax < ymin) throw Error("ymax (", ymax, ") is above ymin (", ymin, ")");
        return {.x = xmin, .y = ymin, .width = xmax - xmin, .height = ymax - ymin};
    }

    static Box from_centre(double x, double y, double width, double height) {
        return {.x = x - width / 2, .y = y - height / 2, .width = width, .height = height};
    }

    [[nodiscard]] double right() const { return x + width; }
    [[nodiscard]] double bottom() const { return y + height; }
    [[nodiscard]] Point centre() const { return {.x = x + width / 2, .y = y + height / 2}; }

    auto operator<=>(const Box&) const = default;
};

/// Seconds from the start of a recording.
struct TimeSpan {
    double start = 0;
    double end = 0;

    auto operator<=>(const TimeSpan&) const = default;
};

namespace detail {

/// No coordinate may be larger, which keeps every area and squared distance finite.
inline constexpr double largest_coordinate = 1e15;

/// Throws Error unless `box` is finite and the right way round.
inline void validate(const Box& box) {
    const auto usable = [](double value) { return std::abs(value) <= largest_coordinate; };
    if (!(usable(box.x) && usable(box.y) && usable(box.width) && usable(box.height))) {
        throw Error("a coordinate is NaN, infinite or beyond ", largest_coordinate, " (x ", box.x,
                    ", y ", box.y, ", width ", box.width, ", height ", box.height, ")");
    }
    if (box.width < 0) throw Error("the box has a negative width (", box.width, ")");
    if (box.height < 0) throw Error("the box has a negative height (", box.height, ")");
}

}  // namespace detail

}  // namespace detmetrics
