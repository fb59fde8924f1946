// What a person should check: detections for `thresholds`, or images for `estimate`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/decisions/head_counts.hpp"
#include "detmetrics/prepare/selection.hpp"

namespace detmetrics {

enum class SampleUnit : std::uint8_t { detections, images };

template <>
inline constexpr std::array<std::string_view, 2> detail::names_of<SampleUnit>{"detections",
                                                                              "images"};

struct SamplePlan {
    std::int64_t count = 0;
    std::optional<SampleUnit> unit{};  ///< By default, detections of sound and images otherwise.
    std::uint64_t seed = 0;

    [[nodiscard]] SampleUnit unit_for(Domain domain) const {
        return unit.value_or(domain == Domain::picture ? SampleUnit::images
                                                       : SampleUnit::detections);
    }
};

struct Drawn {
    Index row = 0;        ///< Of the detections, or of the images.
    double chance = 1;    ///< That it had of being drawn.
    double detected = 0;  ///< On an image.
    Index band = 0;       ///< Of a detection's score, within its class, from 1.
    Index band_size = 0;  ///< How many detections that band has.
};

struct Checklist {
    SampleUnit unit = SampleUnit::images;
    std::uint64_t seed = 0;
    Dataset data{};  ///< What was drawn from.
    /// In random order, so that any first part is a sample too.
    std::vector<Drawn> drawn{};
};

namespace detail {

/// The same on every platform, which std::shuffle is not.
template <class Item>
void shuffle(std::vector<Item>& items, std::mt19937_64& random) {
    for (std::size_t left = items.size(); left > 1; --left)
        std::swap(items[left - 1], items[random() % left]);
}

/// Shares out `count` as evenly as the `sizes` allow. What does not divide goes to the largest.
inline std::vector<Index> even_shares(const Groups<>& groups, Index count) {
    const auto size = [&](Index group) { return size_of(groups[group]); };
    std::vector<Index> order = every_row(groups.size());
    std::ranges::stable_sort(order, {}, size);
    std::vector<Index> shares(groups.size());
    for (Index left = groups.size(); const Index group : order) {
        shares[group] = std::min(size(group), count / left--);
        count -= shares[group];
    }
    return shares;
}

/// Equally many of each class, and within it of each of up to ten equal bands of score.
inline std::vector<Drawn> draw_detections(const Dataset& data, Index count,
                                          std::mt19937_64& random) {
    constexpr Index least_per_band = 5;
    const Objects& detections = data.detections;
    if (detections.score.empty()) throw Error("there are no detections with scores to judge");
    const Groups<> classes = group_rows(detections.label, data.classes.size());
    const std::vector<Index> quotas = even_shares(classes, count);
    std::vector<Drawn> drawn;
    for (Index label = 0; label < classes.size(); ++label) {
        if (quotas[label] == 0) continue;
        std::vector<Index> rows(classes[label].begin(), classes[label].end());
        shuffle(rows, random);
        const auto score = [&](Index row) { return detections.score[row]; };
        const double lowest = score(std::ranges::min(rows, {}, score));
        const double range = score(std::ranges::max(rows, {}, score)) - lowest;
        const Index parts = std::clamp<Index>(quotas[label] / least_per_band, 1, 10);
        const auto band_of = [&](Index i) {
            const double place = (score(rows[i]) - lowest) / range;
            return place < 1 ? static_cast<Index>(place * parts) : parts - 1;
        };
        const Groups<> bands =
            group_by(rows.size(), parts, band_of, [&](Index i) { return rows[i]; });
        const std::vector<Index> shares = even_shares(bands, quotas[label]);
        for (Index band = 0; band < parts; ++band) {
            const Index size = size_of(bands[band]);
            for (const Index row : bands[band].first(shares[band]))
                drawn.push_back({row, static_cast<double>(shares[band]) / size, 0, band + 1, size});
        }
    }
    return drawn;
}

/// Half of an image's chance follows its detections, and half is the same for all, so that animals
/// on frames that look empty are found too. A systematic draw gives exactly these chances.
inline std::vector<Drawn> draw_images(const Dataset& data, Index count, std::mt19937_64& random) {
    const std::vector<double> detected = detected_by_image(data);
    const double sum = std::accumulate(detected.begin(), detected.end(), 0.0);
    const double base = sum > 0 ? sum / size_of(detected) : 1;
    std::vector<Index> order = every_row(detected.size());
    shuffle(order, random);
    std::ranges::stable_sort(order, std::greater(), [&](Index image) { return detected[image]; });

    std::vector<Drawn> drawn;
    double left = sum + base * size_of(detected);
    auto image = order.begin();
    for (; image != order.end(); ++image) {  // First those that are certain.
        const double size = detected[*image] + base;
        const Index wanted = count - size_of(drawn);
        if (wanted < order.end() - image && wanted * size < left) break;
        drawn.push_back({*image, 1, detected[*image]});
        left -= size;
    }
    const double rate = (count - size_of(drawn)) / left;
    double reached = std::ldexp(static_cast<double>(random() >> 11U), -53);
    for (; image != order.end() && drawn.size() < count; ++image) {
        const double chance = rate * (detected[*image] + base);
        reached += chance;
        if (reached < 1) continue;
        reached -= 1;
        drawn.push_back({*image, chance, detected[*image]});
    }
    return drawn;
}

}  // namespace detail

/// Draws from the images and detections of `data`. Of `options`, the map and thresholds apply.
inline Checklist draw_sample(Dataset data, const SamplePlan& plan, const Options& options = {}) {
    if (plan.count < 1) throw Error("the count must be 1 or more, not ", plan.count);
    detail::map_classes(data, options.map);
    if (options.class_agnostic) detail::pool_classes(data);
    detail::drop_low_scores(data, options);
    const SampleUnit unit = plan.unit_for(data.domain);
    const bool images = unit == SampleUnit::images;
    const Index size = images ? data.images.size() : data.detections.size();
    if (size == 0) throw Error("there are no ", detail::name_in(unit), " to draw from");
    const auto count = static_cast<Index>(std::min<std::int64_t>(plan.count, size));
    std::mt19937_64 random(plan.seed);
    std::vector<Drawn> drawn =
        (images ? detail::draw_images : detail::draw_detections)(data, count, random);
    detail::shuffle(drawn, random);
    return {unit, plan.seed, std::move(data), std::move(drawn)};
}

}  // namespace detmetrics
