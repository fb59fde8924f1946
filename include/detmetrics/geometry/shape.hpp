// The contract that a shape meets in order to be matched, stratified and scored.
//
// A shape S comes with the free function bounds(s), a Box around it. To be matched by similarity,
// it also has area(s), and either
//   intersection(a, b)               the area that two share, from which IoU follows
// or a similarity of its own:
//   similarity(detection, truth)     in [0, 1], 1 for equal shapes, unchanged if both are moved
//   share_inside(detection, region)  in [0, 1]: how much of it a crowd or ignore region covers
//   margin(truth, least)             how far from its bounds a detection's can lie and reach
//                                    `least`. Without it, bounds must touch.
//   similarity_ceiling(detection, truth)  optional: no less than the similarity, and quicker
// S::measure may name the similarity. tests/cpp/shape_laws.hpp checks these laws.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/geometry/point.hpp"
#include "detmetrics/geometry/presence.hpp"
#include "detmetrics/geometry/rectangle.hpp"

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

namespace detail {

/// Carries any shape through the tables, so that all the code after this layer is shape-free.
template <Overlapping S>
class OutlineOf final : public Outline {
public:
    explicit OutlineOf(S shape) : shape_(std::move(shape)) {}

    [[nodiscard]] const S& shape() const { return shape_; }
    [[nodiscard]] double own_area() const override { return area(shape_); }

    [[nodiscard]] std::string_view measure() const override {
        if constexpr (requires { S::measure; }) return S::measure;
        return "IoU";
    }

    [[nodiscard]] ShapeKind kind() const override {
        if constexpr (requires {
                          { S::kind } -> std::convertible_to<ShapeKind>;
                      })
            return S::kind;
        return ShapeKind::custom;
    }

    [[nodiscard]] double margin_at([[maybe_unused]] double least) const override {
        if constexpr (requires { margin(shape_, least); }) return margin(shape_, least);
        return 0;
    }

    [[nodiscard]] double similarity_to(const Outline& truth,
                                       [[maybe_unused]] double least) const override {
        const S& other = same_kind(truth);
        if constexpr (Intersecting<S>) {
            // Areas and bounds alone rule out most pairs.
            const double most =
                std::min({area(shape_), area(other), intersection(bounds(shape_), bounds(other))});
            if (most * (1 + 1e-9) < least * (area(shape_) + area(other) - most)) return 0;
        }
        if constexpr (requires { similarity_ceiling(shape_, other); }) {
            if (similarity_ceiling(shape_, other) * (1 + 1e-9) < least) return 0;
        }
        return similarity(shape_, other);
    }

    [[nodiscard]] double share_in(const Outline& region) const override {
        return share_inside(shape_, same_kind(region));
    }

private:
    static const S& same_kind(const Outline& outline) {
        if (typeid(outline) == typeid(OutlineOf))
            return static_cast<const OutlineOf&>(outline).shape_;
        throw Error("the truths and the detections are different kinds of shape");
    }

    S shape_;
};

template <Overlapping S>
std::shared_ptr<const Outline> outline_of(S shape) {
    return std::make_shared<OutlineOf<S>>(std::move(shape));
}

/// The shape in `outline`, or null if it holds none of that kind.
template <Overlapping S>
const S* shape_in(const Outline* outline) {
    if (outline == nullptr || typeid(*outline) != typeid(OutlineOf<S>)) return nullptr;
    return &static_cast<const OutlineOf<S>*>(outline)->shape();
}

/// Appends a shape to a table and returns its row. A box or a point is its own bounds, so only
/// other shapes store an outline.
template <Shape S>
Index add_shape(Objects& objects, Index image, Index label, S shape,
                std::optional<double> score = std::nullopt) {
    if constexpr (std::same_as<S, Presence>) return objects.add_present(image, label, score);
    constexpr bool point = std::same_as<S, Point>;
    if (objects.size() > 0 && objects.points != point) throw Error("boxes and points are mixed");
    const Index row = objects.add(image, label, bounds(shape), score);
    objects.points = point;
    if constexpr (requires { shape.blank(); }) {
        if (shape.blank()) objects.role.set(row, Role::blank);
    }
    if constexpr (Overlapping<S> && !std::same_as<S, Box>) {
        objects.stated_area.set(row, area(shape));
        objects.outline.set(row, outline_of(std::move(shape)));
    }
    return row;
}

/// What the similarity of a dataset's shapes is called.
inline std::string_view measure_of(const Dataset& data) {
    for (const Objects* objects : {&data.truths, &data.detections}) {
        if (objects->outline[0]) return objects->outline[0]->measure();
    }
    return "IoU";
}

}  // namespace detail

}  // namespace detmetrics
