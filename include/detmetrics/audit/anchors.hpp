// The sizes and aspects of the labels, and how well a model's anchor boxes fit them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/strata/size.hpp"

namespace detmetrics {

/// As in torchvision: an anchor has the area of a square of its scale, and a ratio is its height
/// over its width.
struct Anchors {
    std::vector<double> scales{};
    std::vector<double> ratios{0.5, 1, 2};
    std::optional<double> side{};  ///< The model sees pictures with their longer side at this.

    void validate() const {
        const auto usable = [](double value) { return std::isfinite(value) && value > 0; };
        if (ratios.empty() || !std::ranges::all_of(scales, usable) ||
            !std::ranges::all_of(ratios, usable) || !usable(side.value_or(1))) {
            throw Error("the anchors' scales, ratios and side must be above 0");
        }
    }

    /// The best IoU of an anchor that is centred on a box of this size.
    [[nodiscard]] double best_iou(double width, double height) const {
        double best = 0;
        for (const double scale : scales) {
            for (const double ratio : ratios) {
                const Box anchor{.width = scale / std::sqrt(ratio),
                                 .height = scale * std::sqrt(ratio)};
                best = std::max(best, similarity(anchor, Box{.width = width, .height = height}));
            }
        }
        return best;
    }
};

/// The least, the lower quartile, the median, the upper quartile and the greatest.
using FiveNumbers = std::array<double, 5>;

namespace detail {

inline std::optional<FiveNumbers> five_numbers(std::vector<double> values) {
    if (values.empty()) return std::nullopt;
    std::ranges::sort(values);
    FiveNumbers numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::size_t quarters = i * (values.size() - 1);
        numbers.at(i) = std::lerp(values[quarters / 4], values[(quarters + 3) / 4],
                                  static_cast<double>(quarters % 4) / 4);
    }
    return numbers;
}

/// By the nearest of the ratios 0.5, 1 and 2.
inline constexpr std::array<std::string_view, 3> aspect_names{"wide", "square", "tall"};

}  // namespace detail

struct SizeDistribution {
    std::int64_t truths = 0;
    std::vector<std::int64_t> by_size{};
    std::array<std::int64_t, 3> by_aspect{};
    std::optional<FiveNumbers> side{};    ///< The square root of the box's area, in pixels.
    std::optional<FiveNumbers> aspect{};  ///< Height over width.
    Figure anchored{};                    ///< The share that some anchor fits.
};

namespace detail {

/// Of the truths in `rows`, which are boxes in pixels. An anchor fits at IoU `iou`.
inline SizeDistribution size_distribution(const Dataset& data, std::span<const Index> rows,
                                          const Axis& sizes, const Anchors& anchors, double iou) {
    SizeDistribution result{.truths = std::ssize(rows),
                            .by_size = std::vector<std::int64_t>(sizes.levels.size())};
    std::vector<double> sides;
    std::vector<double> aspects;
    std::int64_t anchored = 0;
    for (const Index row : rows) {
        const Box& box = data.truths.box[row];
        ++result.by_size[sizes.truths[row]];
        sides.push_back(std::sqrt(area(box)));
        if (area(box) == 0) continue;
        const double aspect = aspects.emplace_back(box.height / box.width);
        ++result.by_aspect.at(aspect * aspect < 0.5 ? 0 : aspect * aspect > 2 ? 2 : 1);
        const ImageSize size = data.images.pixels[data.truths.image[row]];
        if (anchors.side && !size.known()) {
            throw Error("scaling to the anchors' side needs the size of ",
                        data.images.name(data.truths.image[row]),
                        ". Pass --images with the folder of pictures");
        }
        const double zoom = anchors.side ? *anchors.side / std::max(size.width, size.height) : 1;
        if (anchors.best_iou(zoom * box.width, zoom * box.height) >= iou) ++anchored;
    }
    result.side = five_numbers(std::move(sides));
    result.aspect = five_numbers(std::move(aspects));
    if (!anchors.scales.empty()) result.anchored = ratio(anchored, result.truths);
    return result;
}

}  // namespace detail

}  // namespace detmetrics
