// Upright boxes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/exact.hpp"
#include "detmetrics/geometry/overlap.hpp"

namespace detmetrics {

inline Box bounds(const Box& box) { return box; }

inline double area(const Box& box) { return detail::product(box.width, box.height); }

inline double intersection(const Box& a, const Box& b) {
    const double width = std::min(a.right(), b.right()) - std::max(a.x, b.x);
    const double height = std::min(a.bottom(), b.bottom()) - std::max(a.y, b.y);
    return detail::product(std::max(width, 0.0), std::max(height, 0.0));
}

namespace detail {

/// The box as Pascal VOC reads it: its corners name whole pixels, so it is a pixel larger.
inline Box in_whole_pixels(const Box& box) {
    return {.x = box.x, .y = box.y, .width = box.width + 1, .height = box.height + 1};
}

/// IoU as Ultralytics computes it: from single-precision corners, with 1e-7 added to the union.
inline double single_precision_iou(const Box& detection, const Box& truth) {
    const auto corners = [](const Box& box) {
        return std::array{static_cast<float>(box.x), static_cast<float>(box.y),
                          static_cast<float>(box.right()), static_cast<float>(box.bottom())};
    };
    const auto size = [](float left, float top, float right, float bottom) {
        return product(std::max(right - left, 0.0F), std::max(bottom - top, 0.0F));
    };
    const auto a = corners(truth);
    const auto b = corners(detection);
    const float shared = size(std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]),
                              std::min(a[3], b[3]));
    return shared / (size(a[0], a[1], a[2], a[3]) + size(b[0], b[1], b[2], b[3]) - shared + 1e-7F);
}

}  // namespace detail

/// What four numbers mean: two corners, a corner and a size, or the centre and a size.
enum class BoxFormat : std::uint8_t { xyxy, xywh, cxcywh };

namespace detail {

template <>
inline constexpr std::array<std::string_view, 3> names_of<BoxFormat>{"xyxy", "xywh", "cxcywh"};

inline Box make_box(BoxFormat format, double a, double b, double c, double d) {
    if (format == BoxFormat::xyxy) return Box::from_corners(a, b, c, d);
    if (format == BoxFormat::cxcywh) return Box::from_centre(a, b, c, d);
    return {.x = a, .y = b, .width = c, .height = d};
}

}  // namespace detail

}  // namespace detmetrics
