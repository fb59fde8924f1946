// Average precision: the area under the precision envelope, which at recall r is the best
// precision at any recall of r or more. The protocols differ only in where they sample it.
// Precondition throughout: there is at least one truth.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/match/protocol.hpp"
#include "detmetrics/metrics/sweep.hpp"

namespace detmetrics::detail {

inline double precision_at(const Step& step, double epsilon = 0) {
    return static_cast<double>(step.tp) / (static_cast<double>(step.tp + step.fp) + epsilon);
}

inline double recall_at(const Step& step, std::int64_t truths) {
    return static_cast<double>(step.tp) / static_cast<double>(truths);
}

/// The recall with every detection counted.
inline double final_recall(std::span<const Step> steps, std::int64_t truths) {
    return steps.empty() ? 0 : recall_at(steps.back(), truths);
}

/// Calls `visit(step, envelope, recall of the step before)` from the last step to the first.
/// Before the first step, recall is `start`.
template <class Visit>
void walk_envelope(std::span<const Step> steps, std::int64_t truths, double epsilon, double start,
                   const Visit& visit) {
    double envelope = 0;
    for (std::size_t i = steps.size(); i-- > 0;) {
        envelope = std::max(envelope, precision_at(steps[i], epsilon));
        visit(steps[i], envelope, i == 0 ? start : recall_at(steps[i - 1], truths));
    }
}

inline double average_precision(std::span<const Step> steps, std::int64_t truths,
                                const Protocol& protocol) {
    double sum = 0;
    if (protocol.interpolation == Interpolation::all_points) {
        walk_envelope(steps, truths, 0, 0, [&](const Step& step, double envelope, double before) {
            sum += product(envelope, recall_at(step, truths) - before);
        });
        return sum;
    }
    // A recall point takes the envelope at the first step that reaches it. Ultralytics' linear
    // interpolation comes to the first step that passes it, and its trapezoids halve the two ends.
    const bool trapezoids = protocol.interpolation == Interpolation::trapezoids;
    const int intervals = protocol.interpolation == Interpolation::points_11 ? 10 : 100;
    const double spacing = 1.0 / intervals;
    int point = intervals;
    const auto beyond = [&](double recall) {
        return point >= 0 && (trapezoids ? point * spacing >= recall : point * spacing > recall);
    };
    for (const double reached = final_recall(steps, truths); beyond(reached);) --point;
    walk_envelope(steps, truths, protocol.precision_epsilon, -1,
                  [&](const Step& /*step*/, double envelope, double before) {
                      for (; beyond(before); --point)
                          sum += trapezoids && point == 0 ? envelope / 2 : envelope;
                  });
    return sum / (trapezoids ? intervals : intervals + 1);
}

}  // namespace detmetrics::detail
