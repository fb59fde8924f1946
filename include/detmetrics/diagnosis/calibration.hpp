// Whether a score of 0.8 means that a detection is right 8 times in 10.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics {

struct ScoreBin {
    double low = 0;
    double high = 0;  ///< Outside the bin, unless it is 1.
    std::int64_t detections = 0;
    Figure score{};      ///< Their mean.
    Figure precision{};  ///< The share of them that are hits.
};

struct Calibration {
    std::vector<ScoreBin> bins{};
    double ece = 0;  ///< The gap between score and precision, averaged over the detections.
};

namespace detail {

/// There is none unless some detections count and every score is from 0 to 1.
inline std::optional<Calibration> calibration_of(const Matcher& matcher,
                                                 std::span<const Outcome> outcomes) {
    constexpr std::size_t bins = 10;
    std::array<Mean, bins> scores;
    std::array<std::int64_t, bins> hits{};
    double total = 0;
    for (Index row = 0; const double score : matcher.data().detections.score) {
        const Outcome outcome = outcomes[row++];
        if (score < 0 || score > 1) return std::nullopt;
        if (((outcome.hit | outcome.false_alarm) & in_force) == 0) continue;
        const std::size_t bin = std::min(static_cast<std::size_t>(score * bins), bins - 1);
        scores.at(bin).add(score);
        hits.at(bin) += outcome.hit & in_force;
        ++total;
    }
    if (total == 0) return std::nullopt;
    Calibration result;
    for (std::size_t i = 0; i < bins; ++i) {
        const std::int64_t count = scores.at(i).count();
        const ScoreBin bin{*ratio(i, bins), *ratio(i + 1, bins), count, scores.at(i).value(),
                           ratio(hits.at(i), count)};
        if (count > 0)
            result.ece +=
                std::abs(*bin.score - *bin.precision) * static_cast<double>(count) / total;
        result.bins.push_back(bin);
    }
    return result;
}

}  // namespace detail

}  // namespace detmetrics
