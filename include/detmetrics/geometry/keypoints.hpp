// Keypoints, whose similarity is COCO's OKS: the mean, over the truth's labelled points, of
// exp(-d^2 / (2 area (2 sigma)^2)), where d is how far off the detection's point is.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/point.hpp"
#include "detmetrics/geometry/ring.hpp"

namespace detmetrics {

namespace detail {

/// How much people's own labels scatter, for COCO's 17 keypoints of a person.
inline constexpr std::array<double, 17> coco_sigmas = [] {
    std::array sigmas{.26, .25, .25,  .35,  .35, .79, .79, .72, .72,
                      .62, .62, 1.07, 1.07, .87, .87, .89, .89};
    for (double& sigma : sigmas) sigma /= 10;
    return sigmas;
}();

}  // namespace detail

struct Keypoint {
    Point place{};
    bool labelled = true;  ///< All of a detection's points are.
    double sigma = 0.05;   ///< Only a truth's counts.
};

struct Keypoints {
    static constexpr ShapeKind kind = ShapeKind::keypoints;
    static constexpr std::string_view measure = "OKS";

    std::vector<Keypoint> points{};
    Box box{};
    double area = 0;  ///< Of the animal, in pixels.

    /// From x, y and visibility for each point. The box is by default that of the labelled points,
    /// and the area, unless it is 0 or more, that of the box.
    static Keypoints from_triples(std::span<const double> values, std::span<const double> sigmas,
                                  bool truth, const std::optional<Box>& box = {},
                                  double area = -1) {
        if (sigmas.empty()) sigmas = detail::coco_sigmas;
        if (!std::ranges::all_of(sigmas, [](double sigma) { return sigma > 0 && sigma < 1e3; }))
            throw Error("sigmas must be above 0, but they are ", detail::examples(sigmas, 20));
        if (values.size() != 3 * sigmas.size()) {
            throw Error("'keypoints' has ", values.size(), " numbers, not x, y and visibility for ",
                        sigmas.size(), " points. Give --sigmas a value for each point");
        }
        Keypoints shape;
        shape.points.reserve(sigmas.size());
        detail::CornerBounds labelled;
        for (std::size_t i = 0; i < sigmas.size(); ++i) {
            const Keypoint& point = shape.points.emplace_back(Keypoint{
                {values[3 * i], values[3 * i + 1]}, !truth || values[3 * i + 2] > 0, sigmas[i]});
            if (!point.labelled) continue;
            if (!(std::abs(point.place.x) + std::abs(point.place.y) <= detail::largest_coordinate))
                detail::validate(bounds(point.place));
            labelled.add(point.place);
        }
        shape.box = box.value_or(labelled.box());
        detail::validate(shape.box);
        shape.area = area >= 0 ? area : shape.box.width * shape.box.height;
        return shape;
    }

    /// Such a truth cannot be found or missed.
    [[nodiscard]] bool blank() const { return std::ranges::none_of(points, &Keypoint::labelled); }

    /// The denominator of a point's exponent.
    [[nodiscard]] double spread(const Keypoint& point) const {
        return 8 * point.sigma * point.sigma * (area + 0x1p-52);
    }
};

inline double area(const Keypoints& shape) { return shape.area; }

inline Box bounds(const Keypoints& shape) {
    detail::CornerBounds around;
    around.add({shape.box.x, shape.box.y});
    around.add({shape.box.right(), shape.box.bottom()});
    for (const Keypoint& point : shape.points) {
        if (point.labelled) around.add(point.place);
    }
    return around.box();
}

namespace detail {

/// Calls `visit(x)` for each term exp(-x) of OKS. For a blank truth, COCO measures from a box three
/// times as wide and high as its own.
template <class Visit>
void for_each_exponent(const Keypoints& detection, const Keypoints& truth, const Visit& visit) {
    if (detection.points.size() != truth.points.size()) {
        throw Error("a detection has ", counted(detection.points.size(), "keypoint"),
                    " but a truth has ", truth.points.size());
    }
    const Box& box = truth.box;
    const bool blank = truth.blank();
    for (std::size_t i = 0; i < truth.points.size(); ++i) {
        const Keypoint& point = truth.points[i];
        if (!blank && !point.labelled) continue;
        const Point found = detection.points[i].place;
        const Point wanted =
            blank ? Point{std::clamp(found.x, box.x - box.width, box.x + 2 * box.width),
                          std::clamp(found.y, box.y - box.height, box.y + 2 * box.height)}
                  : point.place;
        visit(squared_distance(found, wanted) / truth.spread(point));
    }
}

}  // namespace detail

inline double similarity(const Keypoints& detection, const Keypoints& truth) {
    detail::Mean mean;
    detail::for_each_exponent(detection, truth, [&](double x) { mean.add(std::exp(-x)); });
    return mean.value().value_or(0);
}

/// The start of the series for exp(x) is less than it, and far quicker.
inline double similarity_ceiling(const Keypoints& detection, const Keypoints& truth) {
    double sum = 0;
    double terms = 0;
    detail::for_each_exponent(detection, truth, [&](double x) {
        sum += 1 / (1 + x * (1 + x / 2));
        ++terms;
    });
    return terms > 0 ? sum / terms : 0;
}

inline double share_inside(const Keypoints& detection, const Keypoints& region) {
    return similarity(detection, region);
}

/// A mean of `least` needs one point that does as well.
inline double margin(const Keypoints& truth, double least) {
    double spread = 0;
    for (const Keypoint& point : truth.points) spread = std::max(spread, truth.spread(point));
    return std::sqrt(-std::log(least) * spread) +
           (truth.blank() ? std::max(truth.box.width, truth.box.height) : 0);
}

}  // namespace detmetrics
