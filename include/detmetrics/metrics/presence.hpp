// AP and ROC-AUC of one class over units, as scikit-learn defines them. `steps` hold every score.
// The units with no detection are never listed: they are one last block of equal scores.
#pragma once

#include <cstdint>
#include <span>

#include "detmetrics/metrics/average_precision.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics::detail {

/// Precision times the rise in recall, summed with no envelope. There must be a truth.
inline double presence_ap(std::span<const Step> steps, std::int64_t truths, std::int64_t units) {
    double sum = 0;
    std::int64_t found = 0;
    const auto add = [&](const Step& step) {
        if (step.tp > found)
            sum += product(precision_at(step), static_cast<double>(step.tp - found));
        found = step.tp;
    };
    for (const Step& step : steps) add(step);
    add({.tp = truths, .fp = units - truths});
    return sum / static_cast<double>(truths);
}

/// The chance that a unit with the class outranks one without it, a tie counting half.
inline Figure roc_auc(std::span<const Step> steps, std::int64_t truths, std::int64_t units) {
    std::int64_t twice_area = 0;
    Step before;
    const auto add = [&](const Step& step) {
        twice_area += (step.fp - before.fp) * (step.tp + before.tp);
        before = step;
    };
    for (const Step& step : steps) add(step);
    add({.tp = truths, .fp = units - truths});
    return ratio(twice_area, 2 * truths * (units - truths));
}

}  // namespace detmetrics::detail
