// The contract that a shape meets in order to be matched, stratified and scored.
//
// A shape S comes with free functions:
//   bounds(s)        a Box around it. Shapes whose bounds do not touch are never compared.
// and, if it can be matched by overlap:
//   area(s)
//   similarity(detection, truth)    in [0, 1], 1 for equal shapes, unchanged if both are moved
//   share_inside(detection, region) in [0, 1]: how much of it a crowd or ignore region covers
// tests/cpp/shape_laws.hpp checks these laws.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <utility>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/geometry/point.hpp"

namespace detmetrics {

template <class S>
concept Shape = std::copyable<S> && requires(const S& shape) {
    { bounds(shape) } -> std::convertible_to<Box>;
};

template <class S>
concept Overlapping = Shape<S> && requires(const S& shape) {
    { area(shape) } -> std::convertible_to<double>;
    { similarity(shape, shape) } -> std::convertible_to<double>;
    { share_inside(shape, shape) } -> std::convertible_to<double>;
};

/// Carries any shape through the tables, so that all the code after this layer is shape-free.
template <Overlapping S>
class OutlineOf final : public Outline {
public:
    explicit OutlineOf(S shape) : shape_(std::move(shape)) {}

    [[nodiscard]] const S& shape() const { return shape_; }
    [[nodiscard]] double similarity_to(const Outline& truth) const override {
        return similarity(shape_, same_kind(truth));
    }
    [[nodiscard]] double share_in(const Outline& region) const override {
        return share_inside(shape_, same_kind(region));
    }

private:
    static const S& same_kind(const Outline& outline) {
        if (const auto* other = dynamic_cast<const OutlineOf*>(&outline)) return other->shape_;
        throw Error("the truths and the detections are different kinds of shape");
    }

    S shape_;
};

/// Appends a shape to a table and returns its row. A box or a point is its own bounds, so only
/// other shapes store an outline.
template <Shape S>
Index add_shape(Objects& objects, Index image, Index label, const S& shape,
                std::optional<double> score = std::nullopt) {
    constexpr bool point = std::same_as<S, Point>;
    if (objects.size() > 0 && objects.points != point) throw Error("boxes and points are mixed");
    const Index row = objects.add(image, label, bounds(shape), score);
    objects.points = point;
    if constexpr (Overlapping<S> && !std::same_as<S, Box>) {
        objects.stated_area.set(row, area(shape));
        objects.outline.set(row, std::make_shared<OutlineOf<S>>(shape));
    }
    return row;
}

}  // namespace detmetrics
