// The checks on a run as a whole: its latency, and the two ways to shed false alarms without
// getting better, which are to detect nothing and to crash.
#pragma once

#include <span>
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

inline GateCheck recorded_check(const GateRule& rule, const Dataset& baseline,
                                const Dataset& candidate) {
    return {.rule = rule,
            .baseline = recorded_figure(baseline, rule.metric),
            .candidate = recorded_figure(candidate, rule.metric)};
}

/// A failed check if inference failed on any image that the baseline managed.
inline std::optional<GateCheck> new_failures(const Dataset& baseline, const Dataset& candidate) {
    std::vector<std::string_view> images;
    for (Index image = 0; image < baseline.images.size(); ++image) {
        if (candidate.images.state[image] == ImageState::failed &&
            baseline.images.state[image] != ImageState::failed)
            images.emplace_back(baseline.images.name(image));
    }
    if (images.empty()) return std::nullopt;
    GateCheck check =
        recorded_check({.metric = std::string(failed_images_metric)}, baseline, candidate);
    check.verdict = Verdict::fail;
    check.reason = concat("inference newly failed on ", counted(images.size(), "image"), " (",
                          examples(images, 2), ")");
    return check;
}

/// A failed check if there was something to find and the candidate reported nothing at all.
inline std::optional<GateCheck> silence(const Metrics& baseline, const Metrics& candidate) {
    if (candidate.detections > 0 || candidate.truths == 0) return std::nullopt;
    return GateCheck{.rule = {.metric = "detections", .min = 1},
                     .truths = candidate.truths,
                     .baseline = static_cast<double>(baseline.detections),
                     .candidate = 0,
                     .verdict = Verdict::fail,
                     .reason = "the candidate detected nothing"};
}

/// Adds a failed safeguard to one candidate's checks, and withdraws each pass that it may owe to
/// the missing detections.
inline void apply_run_check(std::vector<GateCheck>& checks, GateCheck run_check,
                            const std::string& model) {
    for (GateCheck& check : checks) {
        const Figure gap = check.difference();
        if (check.model != model || check.verdict != Verdict::pass) continue;
        if (!gap || !check.exceeds(-*gap, 0)) continue;
        check.rule_that({Verdict::inconclusive, concat("it looks better, but ", run_check.reason)});
    }
    run_check.model = model;
    checks.insert(std::ranges::find(checks, model, &GateCheck::model), std::move(run_check));
}

}  // namespace detmetrics::detail
