// Scores a detector as it runs, an image at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "detmetrics/detail/collection.hpp"
#include "detmetrics/evaluate.hpp"
#include "detmetrics/geometry/time.hpp"
#include "detmetrics/objects.hpp"

namespace detmetrics {

/// Truths are of shape T and detections of shape D, so Evaluator<Box, Point> scores a point
/// detector against boxes. Give each thread its own evaluator and merge them.
template <Shape T, Shape D = T>
class Evaluator {
public:
    explicit Evaluator(const std::vector<std::string>& classes, Options options = {})
        : collection_(classes), options_(std::move(options)) {
        detail::rules_of(options_);  // Bad options should fail now, not after the last image.
        detail::require_applicable(options_, domain != Domain::picture);
    }

    /// With the classes 0 to `classes` - 1.
    explicit Evaluator(std::integral auto classes, Options options = {})
        : Evaluator(numbered(static_cast<std::int64_t>(classes)), std::move(options)) {}

    /// Adds one image; add empty frames too. If it throws Error, nothing was added. Each side is
    /// any range of Truth or Detection, such as a std::views::transform of the caller's own.
    template <class Truths = std::initializer_list<Truth<T>>,
              class Detections = std::initializer_list<Detection<D>>>
    void add(const ImageId& image, Truths&& truths, Detections&& detections,
             const Properties& conditions = {}, ImageSize size = {}) {
        Dataset batch;
        batch.images.pixels.set(batch.images.ids.intern(image), size);
        for (const auto& [name, value] : conditions) batch.images.conditions.set(name, 0, value);
        add_side<T>(batch.truths, truths, image, "truth");
        add_side<D>(batch.detections, detections, image, "detection");
        collection_.add(batch, true);
    }

    /// Adds one image that a classifier saw, with a score for each class in the evaluator's list.
    template <class Truths = std::initializer_list<Truth<T>>>
    void add_scores(const ImageId& image, Truths&& truths, const auto& scores,
                    const Properties& conditions = {})
        requires std::same_as<D, Presence>
    {
        std::vector<Detection<D>> detections;
        detections.reserve(std::size(scores));
        for (const double score : scores) detections.push_back({{}, detections.size(), score});
        add(image, truths, detections, conditions);
    }

    /// Adds the images of another evaluator. The options stay this one's.
    void merge(const Evaluator& other) { collection_.merge(other.collection_); }

    /// Scores all images so far. More can be added afterwards.
    [[nodiscard]] Result compute() const { return evaluate(dataset(), options_); }

    [[nodiscard]] Dataset dataset() const {
        Dataset data = collection_.dataset();
        data.domain = domain;
        return data;
    }

private:
    static constexpr Domain domain = std::min(detail::domain_of<T>, detail::domain_of<D>);

    static std::vector<std::string> numbered(std::int64_t classes) {
        if (classes < 1 || classes > 10'000'000)
            throw Error("there cannot be ", classes, " classes");
        std::vector<std::string> names(static_cast<std::size_t>(classes));
        for (std::size_t i = 0; i < names.size(); ++i) names[i] = detail::concat(i);
        return names;
    }

    template <Shape S>
    void add_side(Objects& table, auto& objects, std::string_view image, std::string_view noun) {
        if constexpr (std::ranges::sized_range<decltype(objects)>)
            table.reserve(std::ranges::size(objects), true);
        detail::located([&] { return detail::concat(image, ", ", noun, ' ', table.size() + 1); },
                        [&] {
                            for (const auto& object : objects) add_object<S>(table, object);
                        });
    }

    template <Shape S, class Object>
    void add_object(Objects& table, const Object& object) {
        using Given = decltype(Object::shape);
        static_assert(std::same_as<Given, S> || (RectangleLike<Given> && RectangleLike<S>),
                      "the objects must have the evaluator's shape");
        const auto* const number = std::get_if<std::int64_t>(&object.label);
        const Index label = number != nullptr
                                ? collection_.label(*number)
                                : collection_.label(std::get<std::string>(object.label));
        if constexpr (requires { object.score; }) {
            detail::add_shape(table, 0, label, object.shape, object.score);
        } else {
            const Index row = detail::add_shape(table, 0, label, object.shape);
            if (object.role != Role::object) table.role.set(row, object.role);
            for (const auto& [name, value] : object.attributes)
                table.attributes.set(name, row, value);
        }
    }

    detail::Collection collection_;
    Options options_;
};

}  // namespace detmetrics
