// Recall and AP against the size of the object, and the size at which the model gives out.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detmetrics/strata/strata.hpp"

namespace detmetrics {

/// Sizes are the side, in pixels, of a square of the object's area.
struct SizeBin {
    double low = 0;
    Figure high{};    ///< Outside the bin. The last has none.
    double side = 0;  ///< Of the median truth.
    std::int64_t truths = 0;
    double recall = 0;
    Figure ap{};  ///< At the threshold in force.
};

struct SizeCliff {
    std::vector<SizeBin> bins{};
    /// The size at which AP is half that of large objects; or recall, without scores.
    Figure half_size{};
};

namespace detail {

/// Edges about half an octave apart, less those that would leave a bin too few of the sorted areas.
inline std::vector<double> cliff_edges(std::span<const double> areas) {
    const auto least = std::max<std::ptrdiff_t>(10, std::ssize(areas) / 100);
    std::vector<double> edges;
    std::ptrdiff_t binned = 0;
    for (int step = 0; step < 32; ++step) {
        const double edge = std::ldexp(step % 2 == 0 ? 2 : 3, step / 2);
        const auto below = std::ranges::lower_bound(areas, edge * edge) - areas.begin();
        if (below - binned < least || std::ssize(areas) - below < least) continue;
        edges.push_back(edge);
        binned = below;
    }
    return edges;
}

/// The rising curve that fits the bins best (isotonic regression), so that one lucky or unlucky bin
/// makes neither the peak nor the cliff.
inline std::vector<double> rising_fit(std::span<const SizeBin> bins) {
    std::vector<double> fit(bins.size());
    for (std::size_t first = 0; first < bins.size();) {
        double sum = 0;
        double truths = 0;
        double lowest = HUGE_VAL;
        std::size_t end = first;
        for (std::size_t i = first; i < bins.size(); ++i) {
            sum += bins[i].ap.value_or(bins[i].recall) * static_cast<double>(bins[i].truths);
            truths += static_cast<double>(bins[i].truths);
            if (sum / truths > lowest) continue;
            lowest = sum / truths;
            end = i + 1;
        }
        while (first < end) fit[first++] = lowest;
    }
    return fit;
}

inline Figure half_size_of(std::span<const SizeBin> bins) {
    const std::vector<double> fit = rising_fit(bins);
    const double half = fit.back() / 2;
    const auto above = static_cast<std::size_t>(std::ranges::upper_bound(fit, half) - fit.begin());
    if (above == 0 || above == fit.size()) return std::nullopt;
    const double share = (half - fit[above - 1]) / (fit[above] - fit[above - 1]);
    return std::pow(bins[above - 1].side, 1 - share) * std::pow(bins[above].side, share);
}

/// There is none unless the truths have sizes in pixels, and enough of them to fill two bins.
inline std::optional<SizeCliff> size_cliff_of(const Matcher& matcher, const Matches& matches,
                                              std::span<const Outcome> outcomes) {
    const Dataset& data = matcher.data();
    if (data.truths.points || !data.in_pixels) return std::nullopt;
    std::vector<double> areas;
    for (Index row = 0; row < data.truths.size(); ++row) {
        if (matcher.counted(row))
            areas.push_back(size_area(data.truths, row, matcher.rules().protocol));
    }
    std::ranges::sort(areas);
    const std::vector<double> edges = cliff_edges(areas);
    if (edges.empty()) return std::nullopt;

    const Named<Breakdown> strata =
        summarise_strata(matcher, matches, outcomes, Strata(matcher, "size", edges));
    SizeCliff cliff;
    std::int64_t smaller = 0;
    for (std::size_t i = 0; i <= edges.size(); ++i) {
        const Metrics& metrics = strata[i].second.overall;
        cliff.bins.push_back(
            {.low = i == 0 ? 0 : edges[i - 1],
             .high = i < edges.size() ? edges[i] : Figure(),
             .side = std::sqrt(areas[static_cast<std::size_t>(smaller + metrics.truths / 2)]),
             .truths = metrics.truths,
             .recall = *metrics.recall,
             .ap = metrics.ap_at_threshold});
        smaller += metrics.truths;
    }
    cliff.half_size = half_size_of(cliff.bins);
    return cliff;
}

}  // namespace detail

}  // namespace detmetrics
