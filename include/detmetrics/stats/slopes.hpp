// How the figures of a ranking move with its counts, and so with each detection.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/metrics/summary.hpp"

namespace detmetrics::detail {

/// A figure of one lane, and its derivatives.
struct Slopes {
    struct AtStep {
        double tp = 0;
        double fp = 0;
    };
    std::vector<AtStep> steps{};  ///< In the counts of each step.
    double value = 0;
    double per_truth = 0;
    double per_image = 0;
};

/// Of the whole area under the precision envelope.
inline Slopes area_slopes(std::span<const Step> steps, const Metrics& observed) {
    const auto truths = static_cast<double>(observed.truths);
    Slopes slopes{.steps = std::vector<Slopes::AtStep>(steps.size())};
    double envelope = 0;
    std::size_t peak = 0;  // The step whose precision the envelope has.
    for (std::size_t i = steps.size(); i-- > 0;) {
        if (const double precision = precision_at(steps[i]); precision > envelope) {
            slopes.steps[i].tp += (precision - envelope) / truths;
            envelope = precision;
            peak = i;
        }
        const double width = recall_at(steps[i], observed.truths) -
                             (i == 0 ? 0 : recall_at(steps[i - 1], observed.truths));
        const auto counted = static_cast<double>(steps[peak].tp + steps[peak].fp);
        slopes.steps[peak].tp += width * (1 - envelope) / counted;
        slopes.steps[peak].fp -= width * envelope / counted;
        slopes.value += width * envelope;
    }
    slopes.per_truth = -slopes.value / truths;
    return slopes;
}

inline Slopes recall_slopes(std::span<const Step> steps, const Metrics& observed) {
    const auto truths = static_cast<double>(observed.truths);
    Slopes slopes{.steps = std::vector<Slopes::AtStep>(steps.size()),
                  .value = final_recall(steps, observed.truths)};
    if (!steps.empty()) slopes.steps.back().tp = 1 / truths;
    slopes.per_truth = -slopes.value / truths;
    return slopes;
}

/// At the best threshold, a small move of the threshold changes nothing.
inline Slopes best_f1_slopes(std::span<const Step> steps, const Metrics& observed) {
    Slopes slopes{.steps = std::vector<Slopes::AtStep>(steps.size())};
    const auto f1 = [&](const Step& step) { return f_beta_at(step, observed.truths); };
    const auto best = std::ranges::max_element(steps, {}, f1);
    if (best == steps.end()) return slopes;
    const auto all = static_cast<double>(observed.truths + best->tp + best->fp);
    slopes.value = f1(*best);
    slopes.per_truth = -slopes.value / all;
    slopes.steps[static_cast<std::size_t>(best - steps.begin())] = {(2 - slopes.value) / all,
                                                                    slopes.per_truth};
    return slopes;
}

/// Of `presence_ap`, whose last step holds the units that have no detection.
inline Slopes presence_ap_slopes(std::span<const Step> steps, const Metrics& observed) {
    const std::int64_t all = observed.truths + observed.empty_images;
    const auto truths = static_cast<double>(observed.truths);
    const auto units = static_cast<double>(all);
    Slopes slopes{.steps = std::vector<Slopes::AtStep>(steps.size()),
                  .value = presence_ap(steps, observed.truths, all)};
    double reached = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const double precision = precision_at(steps[i]);
        const double next = i + 1 < steps.size() ? precision_at(steps[i + 1]) : truths / units;
        const double recall = recall_at(steps[i], observed.truths);
        const double rise = (recall - reached) / static_cast<double>(steps[i].tp + steps[i].fp);
        slopes.steps[i] = {(precision - next) / truths + rise * (1 - precision), -rise * precision};
        reached = recall;
    }
    slopes.per_truth = (2 - reached) / units - slopes.value / truths;
    slopes.per_image = -(1 - reached) * truths / (units * units);
    return slopes;
}

inline Slopes roc_auc_slopes(std::span<const Step> steps, const Metrics& observed) {
    const Step all{.tp = observed.truths, .fp = observed.empty_images};
    const auto per_pair = [&](std::int64_t count) { return *ratio(count, 2 * all.tp * all.fp); };
    Slopes slopes{.steps = std::vector<Slopes::AtStep>(steps.size()),
                  .value = *roc_auc(steps, all.tp, all.tp + all.fp)};
    Step before;
    for (std::size_t i = 0; i < steps.size(); before = steps[i++]) {
        const Step& after = i + 1 < steps.size() ? steps[i + 1] : all;
        slopes.steps[i] = {per_pair(after.fp - before.fp), per_pair(before.tp - after.tp)};
    }
    slopes.per_image = per_pair(all.tp + before.tp) - *ratio(slopes.value, all.fp);
    slopes.per_truth =
        per_pair(all.fp - before.fp) - *ratio(slopes.value, all.tp) - slopes.per_image;
    return slopes;
}

using LaneSlopes = std::array<Slopes, most_lanes>;

/// Calls `visit(row, its slope summed over the lanes)` for each of the `rows` that `sweep` ran on
/// and that has any. A detection is in the counts of each step at or under its score.
template <class Visit>
void for_each_slope(std::span<const Index> rows, std::span<const Outcome> outcomes,
                    std::span<const double> scores, const Sweep& sweep, Lanes lanes,
                    const LaneSlopes& slopes, const Visit& visit) {
    std::array<std::size_t, most_lanes> above{};  // The steps that are still to be passed.
    std::array<Slopes::AtStep, most_lanes> passed{};
    for_each_lane(lanes, [&](Index lane) { above[lane] = sweep.steps(lane).size(); });
    double always_false = 0;
    double next_step = -HUGE_VAL;
    for (std::size_t i = rows.size(); i-- > 0;) {
        const Index row = rows[i];
        if (scores[row] >= next_step) {
            always_false = 0;
            next_step = HUGE_VAL;
            for_each_lane(lanes, [&](Index lane) {
                const std::span<const Step> steps = sweep.steps(lane);
                std::size_t& left = above[lane];
                for (; left > 0 && steps[left - 1].score <= scores[row]; --left) {
                    passed[lane].tp += slopes[lane].steps[left - 1].tp;
                    passed[lane].fp += slopes[lane].steps[left - 1].fp;
                }
                always_false += passed[lane].fp;
                if (left > 0) next_step = std::min(next_step, steps[left - 1].score);
            });
        }
        const Outcome outcome = outcomes[row];
        double slope = always_false;
        if ((outcome.false_alarm & lanes) != lanes) {
            slope = 0;
            for_each_lane(outcome.hit & lanes, [&](Index lane) { slope += passed[lane].tp; });
            for_each_lane(outcome.false_alarm & lanes,
                          [&](Index lane) { slope += passed[lane].fp; });
        }
        if (slope != 0) visit(row, slope);
    }
}

}  // namespace detmetrics::detail
