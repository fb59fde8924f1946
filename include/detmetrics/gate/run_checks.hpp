// The checks on a run as a whole: its latency, and the two ways to shed false alarms without
// getting better, which are to detect nothing and to crash.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/gate/verdicts.hpp"

namespace detmetrics::detail {

/// A figure that GateRule::recorded() holds for.
inline Figure recorded_figure(const Dataset& data, std::string_view metric) {
    if (metric.starts_with(latency_prefix)) {
        const double* latency = data.latency_ms.find(metric.substr(latency_prefix.size()));
        return latency == nullptr ? Figure() : *latency;
    }
    double failed = 0;
    for (Index image = 0; image < data.images.size(); ++image) {
        if (data.images.state[image] == ImageState::failed) ++failed;
    }
    return failed;
}

inline MeasuredCheck recorded_check(const GateRule& rule, const Dataset& baseline,
                                    const Dataset& candidate) {
    return {rule, recorded_figure(baseline, rule.metric), recorded_figure(candidate, rule.metric)};
}

/// A failed check if inference failed on any image that the baseline managed.
inline std::optional<MeasuredCheck> new_failures(const Dataset& baseline,
                                                 const Dataset& candidate) {
    std::vector<std::string_view> images;
    for (Index image = 0; image < baseline.images.size(); ++image) {
        if (candidate.images.state[image] == ImageState::failed &&
            baseline.images.state[image] != ImageState::failed)
            images.emplace_back(baseline.images.name(image));
    }
    if (images.empty()) return std::nullopt;
    MeasuredCheck check =
        recorded_check({.metric = std::string(failed_images_metric)}, baseline, candidate);
    check.verdict = Verdict::fail;
    check.reason = concat("inference newly failed on ", counted(images.size(), "image"), " (",
                          examples(images, 2), ")");
    return check;
}

/// A failed check if there was something to find and the candidate reported nothing at all.
inline std::optional<MeasuredCheck> silence(const Metrics& baseline, const Metrics& candidate) {
    if (candidate.detections > 0 || candidate.truths == 0) return std::nullopt;
    MeasuredCheck check({.metric = "detections", .min = 1}, ratio(baseline.detections, 1), 0,
                        Statistic::Better::higher);
    check.truths = candidate.truths;
    check.verdict = Verdict::fail;
    check.reason = "the candidate detected nothing";
    return check;
}

/// Puts a failed check of the run before one candidate's others, and withdraws each pass that it
/// may owe to the missing detections.
inline void apply_run_check(std::vector<MeasuredCheck>& checks, MeasuredCheck run_check) {
    for (GateCheck& check : checks) {
        if (check.verdict != Verdict::pass || check.drop.value_or(0) > -1e-12) continue;
        check.verdict = Verdict::inconclusive;
        check.reason = concat("it looks better, but ", run_check.reason);
    }
    checks.insert(checks.begin(), std::move(run_check));
}

}  // namespace detmetrics::detail
