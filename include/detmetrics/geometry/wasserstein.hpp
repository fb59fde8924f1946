// Tiny boxes, whose similarity is the normalised Wasserstein distance (Wang et al., 2021).
// A box stands for a Gaussian, so a slip of two pixels costs a 6 px bird no more than a 60 px one.
#pragma once

#include <cmath>
#include <string_view>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/geometry/point.hpp"

namespace detmetrics {

struct TinyBox {
    static constexpr ShapeKind kind = ShapeKind::tiny_box;
    static constexpr std::string_view measure = "NWD";

    Box box{};
    double scale = 12.8;  ///< In pixels: about the side of a usual object. The truth's counts.
};

inline Box bounds(const TinyBox& shape) { return shape.box; }

inline double area(const TinyBox& shape) { return area(shape.box); }

inline double similarity(const TinyBox& detection, const TinyBox& truth) {
    const auto half_size = [](const Box& box) { return Point{box.width / 2, box.height / 2}; };
    const double squared = detail::squared_distance(detection.box.centre(), truth.box.centre()) +
                           detail::squared_distance(half_size(detection.box), half_size(truth.box));
    return std::exp(-std::sqrt(squared) / truth.scale);
}

inline double share_inside(const TinyBox& detection, const TinyBox& region) {
    return share_inside(detection.box, region.box);
}

inline double margin(const TinyBox& truth, double least) { return -truth.scale * std::log(least); }

}  // namespace detmetrics
