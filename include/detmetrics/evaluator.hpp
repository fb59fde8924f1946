// Scores a detector as it runs, an image at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "detmetrics/detail/collection.hpp"
#include "detmetrics/evaluate.hpp"
#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/geometry/time.hpp"

namespace detmetrics {

/// A class: its position in the evaluator's list, or its name.
using Label = std::variant<std::int64_t, std::string>;

/// Named values to split by: {{"lighting", "dusk"}}.
using Properties = std::map<std::string, std::string>;
#if __GNUC__ == 12  // It crashes on the initialiser in Truth unless it has worked this out before.
static_assert(std::is_nothrow_default_constructible_v<Properties>);
#endif

template <Shape S>
struct Truth {
    S shape{};
    Label label{};
    Role role = Role::object;
    Properties attributes{};
};

template <Shape S>
struct Detection {
    S shape{};
    Label label{};
    std::optional<double> score{};
};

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

    /// Adds one image; add empty frames too. If it throws Error, nothing was added.
    void add(std::string_view image, const std::vector<Truth<T>>& truths,
             const std::vector<Detection<D>>& detections, const Properties& conditions = {},
             ImageSize size = {}) {
        Dataset batch;
        batch.images.pixels.set(batch.images.ids.intern(image), size);
        for (const auto& [name, value] : conditions) batch.images.conditions.set(name, 0, value);
        for (Index i = 0; i < truths.size(); ++i) {
            const Truth<T>& truth = truths[i];
            detail::located(
                [&] { return detail::concat(image, ", truth ", i + 1); },
                [&] { detail::add_shape(batch.truths, 0, label_of(truth.label), truth.shape); });
            if (truth.role != Role::object) batch.truths.role.set(i, truth.role);
            for (const auto& [name, value] : truth.attributes)
                batch.truths.attributes.set(name, i, value);
        }
        for (Index i = 0; i < detections.size(); ++i) {
            const Detection<D>& detection = detections[i];
            detail::located([&] { return detail::concat(image, ", detection ", i + 1); },
                            [&] {
                                detail::add_shape(batch.detections, 0, label_of(detection.label),
                                                  detection.shape, detection.score);
                            });
        }
        collection_.add(batch, true);
    }

    /// Adds one image that a classifier saw, with a score for each class in the evaluator's list.
    void add_scores(std::string_view image, const std::vector<Truth<T>>& truths,
                    std::span<const double> scores, const Properties& conditions = {})
        requires std::same_as<D, Presence>
    {
        std::vector<Detection<D>> detections;
        detections.reserve(scores.size());
        for (const double score : scores) detections.push_back({{}, std::ssize(detections), score});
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

    Index label_of(const Label& label) {
        return std::visit([this](const auto& value) { return collection_.label(value); }, label);
    }

    detail::Collection collection_;
    Options options_;
};

}  // namespace detmetrics
