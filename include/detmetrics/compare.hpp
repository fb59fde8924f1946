// Says whether a candidate is worse than the baseline, and where. docs/gate.md has the method.
#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/gate/checks.hpp"
#include "detmetrics/gate/comparison.hpp"
#include "detmetrics/gate/run_checks.hpp"
#include "detmetrics/gate/search.hpp"
#include "detmetrics/intervals.hpp"

namespace detmetrics {

namespace detail {

inline void require_same_truth(const Dataset& a, const Dataset& b) {
    if (a.images.ids.names() != b.images.ids.names()) {
        if (!a.every_unit || !b.every_unit)
            throw Error("its windows are not the baseline's. Give the duration of the recordings");
        throw Error("it was not scored on the baseline's images, in the same order");
    }
    if (a.in_pixels != b.in_pixels)
        throw Error(
            "only one of it and the baseline knows the images' sizes. Give both the pictures");
    if (a.domain != b.domain ||
        (a.truths.size() > 0 && a.truths.outline.unused() != b.truths.outline.unused()))
        throw Error("it was not scored on the baseline's shapes. Give both the same shape");
    if (a.truths.size() != b.truths.size())
        throw Error("it has ", counted(b.truths.size(), "truth"), " and the baseline ",
                    a.truths.size());
    const auto truth = [](const Dataset& data, Index row) {
        const Objects& truths = data.truths;
        const bool named = truths.role[row] != Role::anything;
        return std::tuple(truths.image[row], truths.box[row], truths.role[row],
                          named ? data.classes[truths.label[row]] : std::string_view());
    };
    for (Index row = 0; row < a.truths.size(); ++row) {
        if (truth(a, row) == truth(b, row)) continue;
        throw Error("its truth differs from the baseline's on ",
                    a.images.name(a.truths.image[row]));
    }
}

/// Refuses models that cannot be compared, and rules that name what no model has.
inline void validate(const std::vector<ComparedModel>& models, const Gate& gate) {
    if (models.size() < 2) throw Error("a comparison needs a baseline and a candidate");
    gate.validate();
    Dictionary names;
    Dictionary classes;
    Dictionary latencies;
    const Result& baseline = models[0].result;
    for (const ComparedModel& model : models) {
        if (names.find(model.name) != none) throw Error("two models are called ", model.name);
        names.intern(model.name);
        located([&] { return model.name; },
                [&] {
                    require_settings(shared_settings(baseline), model.result);
                    require_same_truth(baseline.data(), model.result.data());
                });
        for (const auto& entry : model.result.classes) classes.intern(entry.first);
        for (const auto& entry : model.result.data().latency_ms)
            latencies.intern(concat(latency_prefix, entry.first));
    }
    for (std::size_t i = 0; const Figure& score : frozen_scores(gate, names.names())) {
        const ComparedModel& model = models[i++];
        if (score && score != model.result.score)
            throw Error("the rules freeze the score of ", model.name, " at ", *score,
                        ", but it was not evaluated there");
    }
    for (const GateRule& rule : gate.rules) {
        if (!rule.class_name.empty() && rule.class_name != each_one)
            class_named(classes, rule.class_name);
        const auto& timed = timeline_statistics;
        if (!baseline.timeline &&
            std::ranges::find(timed, rule.metric, &Statistic::name) != timed.end())
            throw Error(rule.metric,
                        " is a figure of sounds on a timeline, which these results lack");
        if (rule.metric.starts_with(latency_prefix) && latencies.size() > 0 &&
            latencies.find(rule.metric) == none)
            throw unknown("metric", rule.metric, latencies.names());
    }
}

inline bool has_threshold(const ComparedModel& model) {
    return model.result.score || !model.result.class_scores.empty();
}

inline bool has_scores(const ComparedModel& model) {
    return model.result.data().detections.scored();
}

/// Without scores on both sides the default figure is F1. A baseline that then counts even its
/// faintest detections has so low an F1 that any candidate would pass.
inline void require_fair_default(const std::vector<ComparedModel>& models,
                                 std::span<const GateRule> rules) {
    const ComparedModel& baseline = models[0];
    const auto unscored = std::ranges::find_if_not(models, has_scores);
    const auto by_default = [](const GateRule& rule) { return rule.metric.empty(); };
    const std::vector<double>& scores = baseline.result.data().detections.score;
    if (unscored == models.end() || has_threshold(baseline) ||
        std::ranges::none_of(rules, by_default) ||
        std::ranges::adjacent_find(scores, std::not_equal_to{}) == scores.end())
        return;
    throw Error(unscored->name, " has no scores, so it has no AP and would be compared by F1, but ",
                baseline.name, " has no score threshold to count its detections at. Give ",
                baseline.name, " the threshold that it is used at, or give ", unscored->name,
                " its scores");
}

/// AP is blind to an IoU under its own and to a score threshold, so where those are set, the
/// default rules also check the figures that they decide.
inline std::vector<std::string> default_metrics(const std::vector<ComparedModel>& models) {
    std::vector<std::string> metrics{""};
    if (!std::ranges::all_of(models, has_scores)) return metrics;
    const Options& options = models[0].result.settings;
    if (options.iou.value_or(1) < options.protocol.thresholds[0] &&
        options.protocol.averages_thresholds)
        metrics.emplace_back("ap_at_threshold");
    if (std::ranges::any_of(models, has_threshold)) metrics.emplace_back("f1");
    return metrics;
}

/// Gives a candidate the worst verdict of its `checks`, which are judged, and lists them.
inline void conclude(Comparison& comparison, ComparedModel& model,
                     std::vector<MeasuredCheck> checks, std::span<const GateRule> rules) {
    const Result& baseline = comparison.models[0].result;
    const double min_truths = comparison.settings.gate.min_truths;
    const bool allows_failures =
        std::ranges::find(rules, failed_images_metric, &GateRule::metric) != rules.end();
    if (auto failed = new_failures(baseline.data(), model.result.data());
        failed && !allows_failures)
        apply_run_check(checks, std::move(*failed));
    if (auto silent = silence(baseline.overall, model.result.overall))
        apply_run_check(checks, std::move(*silent));
    waive(checks, min_truths);
    for (GateCheck& check : checks) {
        check.model = model.name;
        if (!check.waived) model.verdict = std::max(model.verdict, check.verdict);
        const bool apart = check.waived && static_cast<double>(check.truths) < min_truths;
        (apart ? comparison.waived : comparison.checks).push_back(std::move(check));
    }
    comparison.verdict = std::max(comparison.verdict, model.verdict);
}

/// The baseline and a candidate.
using ModelPair = std::array<PlacedModel, 2>;

inline void check(Comparison& comparison, std::span<const ModelPair> pairs,
                  const Sampling& sampling) {
    const Result& baseline = comparison.models[0].result;
    // With one class, its checks would only repeat the overall ones, and cost them power.
    const bool by_class = std::ranges::any_of(comparison.models, [](const ComparedModel& model) {
        return model.result.classes.size() > 1;
    });
    const std::vector<GateRule> rules = comparison.settings.gate.in_force(
        default_metrics(comparison.models), by_class, baseline.settings.by);
    require_fair_default(comparison.models, rules);

    std::vector<std::vector<MeasuredCheck>> checks;
    for (const ModelPair& pair : pairs) {
        std::vector<MeasuredCheck>& own =
            checks.emplace_back(measure_checks(pair, sampling, rules));
        for (const GateRule& rule : rules) {
            if (rule.recorded())
                own.push_back(recorded_check(rule, baseline.data(), pair[1].data()));
        }
        if (own.empty())
            throw Error("the rules apply to nothing: no class or stratum has their figure");
    }
    judge(checks, comparison.settings.resampling, baseline.settings.threads);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        // Where all has collapsed, a list of the places adds nothing.
        if (!checks[i][0].losses.collapsed || checks[i][0].verdict != Verdict::fail)
            std::ranges::move(blind_spots(pairs[i], sampling, checks[i]),
                              std::back_inserter(checks[i]));
        conclude(comparison, comparison.models[i + 1], std::move(checks[i]), rules);
    }
}

inline void search(Comparison& comparison, std::span<const ModelPair> pairs,
                   const Sampling& sampling) {
    Search found;
    for (std::size_t i = 0; i < pairs.size(); ++i)
        search_candidate(found, comparison.models[i + 1].name, pairs[i], sampling,
                         comparison.settings.gate.margin);
    comparison.slices_searched = found.tried;
    comparison.slices = findings_of(std::move(found));
}

inline void warn(Comparison& comparison) {
    for (const ComparedModel& model : comparison.models) {
        const auto add = [&](const auto&... parts) {
            comparison.warnings.push_back(concat(model.name, ": ", parts...));
        };
        for (const std::string& warning : model.result.warnings) add(warning);
        const auto& score = model.result.settings.score;
        if (score ? score->goal != ScoreRule::Goal::fixed : model.result.settings.per_class) {
            add("its threshold was chosen on these data, which flatters its counts. Choose it on a "
                "validation set and freeze it");
        }
        if (!has_threshold(model) && has_scores(model) && model.result.overall.detections > 0) {
            if (std::ranges::any_of(comparison.models, has_threshold)) {
                add("it has no score threshold though another model has, so every detection "
                    "counts");
            } else if (!std::ranges::all_of(comparison.models, has_scores)) {
                add("it has no score threshold and another model has no scores, so every detection "
                    "counts");
            }
        }
        const auto slice = std::ranges::find(comparison.slices, model.name, &GateCheck::model);
        if (slice != comparison.slices.end() && model.verdict != Verdict::fail) {
            add("no check failed, but the search found a significant drop in ", slice->title(),
                ". To gate on it, split by it or add a rule");
        }
    }
}

}  // namespace detail

/// Compares each candidate with the baseline, which comes first. All must have been evaluated on
/// the same truth with the same settings, but each may have its own score threshold. The default
/// rules use the strata that the baseline was evaluated by.
inline Comparison compare(std::vector<ComparedModel> models, const CompareOptions& options = {}) {
    detail::validate(models, options.gate);
    Comparison comparison{.models = std::move(models), .settings = options};
    for (ComparedModel& model : comparison.models) model.verdict = Verdict::pass;
    const Result& baseline = comparison.models[0].result;
    const detail::Sampling sampling =
        detail::sampling_of(baseline.evaluation->matcher(), options.resampling);
    comparison.settings.resampling.group_by = sampling.group_by;
    comparison.groups = sampling.units.size();
    comparison.resampled = sampling.description;
    std::vector<detail::ModelPair> pairs;
    for (ComparedModel& model : std::span(comparison.models).subspan(1))
        pairs.push_back({{{baseline, sampling.blocks}, {model.result, sampling.blocks}}});
    detail::check(comparison, pairs, sampling);
    if (options.search) detail::search(comparison, pairs, sampling);
    for (ComparedModel& model : std::span(comparison.models).subspan(1))
        model.changes = detail::changes_between(*baseline.evaluation, *model.result.evaluation);
    detail::warn(comparison);
    return comparison;
}

inline Comparison compare(const Result& baseline, const Result& candidate,
                          const CompareOptions& options = {}) {
    return compare({{"baseline", baseline}, {"candidate", candidate}}, options);
}

}  // namespace detmetrics
