// Says whether a candidate is worse than the baseline, and where. docs/gate.md has the method.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/gate/checks.hpp"
#include "detmetrics/gate/comparison.hpp"
#include "detmetrics/gate/run_checks.hpp"
#include "detmetrics/intervals.hpp"

namespace detmetrics {

namespace detail {

inline void require_same_truth(const Dataset& a, const Dataset& b) {
    if (a.images.ids.names() != b.images.ids.names())
        throw Error("it was not scored on the baseline's images, in the same order");
    if (a.in_pixels != b.in_pixels)
        throw Error("only one of it and the baseline knows the images' sizes. Pass --images");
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
        if (rule.metric.starts_with(latency_prefix) && latencies.size() > 0 &&
            latencies.find(rule.metric) == none)
            throw unknown("metric", rule.metric, latencies.names());
    }
}

inline bool has_threshold(const ComparedModel& model) { return model.result.score.has_value(); }

inline Bootstrap paired(const Comparison& comparison, const ComparedModel& candidate,
                        const Resamples& resamples) {
    const Result& baseline = comparison.models[0].result;
    return {{matched(baseline), matched(candidate.result)},
            baseline.settings.size_edges,
            resamples,
            baseline.settings.threads};
}

/// AP is blind to an IoU under its own and to a score threshold, so where those are set, the
/// default rules also check the figures that they decide.
inline std::vector<std::string> default_metrics(const std::vector<ComparedModel>& models) {
    std::vector<std::string> metrics{""};
    const auto scored = [](const ComparedModel& model) {
        return model.result.data().detections.scored();
    };
    if (!std::ranges::all_of(models, scored)) return metrics;
    const Options& options = models[0].result.settings;
    if (options.iou.value_or(1) < options.protocol.thresholds[0] &&
        options.protocol.averages_thresholds)
        metrics.emplace_back("ap_at_threshold");
    if (std::ranges::any_of(models, has_threshold)) metrics.emplace_back("f1");
    return metrics;
}

/// Gives a candidate the worst verdict of its checks, those that are waived aside.
inline void conclude(Comparison& comparison, ComparedModel& model,
                     std::span<const GateCheck> checks) {
    const auto own = [&](const GateCheck& check) { return check.model == model.name; };
    const auto too_small = [&](const GateCheck& check) {
        return check.waivable && check.verdict == Verdict::inconclusive && check.paired &&
               static_cast<double>(check.truths) < comparison.settings.gate.min_truths &&
               !check.exceeds(*check.difference(), check.rule.margin.value_or(0));
    };
    // A pass must rest on something, so not every check can be waived.
    const bool waives = std::ranges::any_of(
        checks, [&](const GateCheck& check) { return own(check) && !too_small(check); });
    for (const GateCheck& check : checks) {
        if (!own(check)) continue;
        const bool waived = waives && too_small(check);
        (waived ? comparison.waived : comparison.checks).push_back(check);
        if (!waived) model.verdict = std::max(model.verdict, check.verdict);
    }
    comparison.verdict = std::max(comparison.verdict, model.verdict);
}

inline void check(Comparison& comparison) {
    const Gate& gate = comparison.settings.gate;
    const Result& baseline = comparison.models[0].result;
    const auto candidates = std::span(comparison.models).subspan(1);
    // With one class, its checks would only repeat the overall ones, and cost them power.
    const bool by_class = std::ranges::any_of(comparison.models, [](const ComparedModel& model) {
        return model.result.classes.size() > 1;
    });
    const std::vector<GateRule> rules =
        gate.in_force(default_metrics(comparison.models), by_class, baseline.settings.by);
    const Resamples resamples(baseline.data(), comparison.settings.resampling);
    comparison.groups = resamples.groups();

    std::vector<GateCheck> checks;
    for (const ComparedModel& model : candidates) {
        CheckMaker(paired(comparison, model, resamples), rules, false).move_to(checks, model.name);
        for (const GateRule& rule : rules) {
            if (!rule.recorded()) continue;
            checks.push_back(recorded_check(rule, baseline.data(), model.result.data()));
            checks.back().model = model.name;
        }
    }
    if (checks.empty())
        throw Error("the rules apply to nothing: no class or stratum has their figure");
    judge(checks);

    const bool allows_failures =
        std::ranges::find(rules, failed_images_metric, &GateRule::metric) != rules.end();
    for (const ComparedModel& model : candidates) {
        if (auto failed = new_failures(baseline.data(), model.result.data());
            failed && !allows_failures)
            apply_run_check(checks, std::move(*failed), model.name);
        if (auto silent = silence(baseline.overall, model.result.overall))
            apply_run_check(checks, std::move(*silent), model.name);
    }

    for (ComparedModel& model : candidates) conclude(comparison, model, checks);
}

/// The search is a family of its own, so however wide it is, it takes no power from the checks.
inline void search(Comparison& comparison) {
    constexpr std::int64_t most_resamples = 256;  // It tries many slices, and decides nothing.
    const Result& baseline = comparison.models[0].result;
    Resampling plan = comparison.settings.resampling;
    plan.resamples = std::min(plan.resamples, most_resamples);
    const Resamples resamples(baseline.data(), plan);
    const std::vector<GateRule> rules =
        search_rules(matched(baseline), baseline.settings.size_edges, plan.group_by,
                     comparison.settings.gate.margin);
    std::vector<GateCheck>& slices = comparison.slices;
    std::size_t screened_out = 0;
    for (const ComparedModel& model : std::span(comparison.models).subspan(1)) {
        CheckMaker maker(paired(comparison, model, resamples), rules, true);
        maker.move_to(slices, model.name);
        screened_out += maker.screened_out();
    }
    comparison.slices_searched = slices.size() + screened_out;
    judge(slices, screened_out);
    std::erase_if(slices, [](const GateCheck& slice) { return slice.verdict != Verdict::fail; });
    std::ranges::stable_sort(slices, {}, [](const GateCheck& slice) { return *slice.p_value; });
}

inline void warn(Comparison& comparison) {
    for (const ComparedModel& model : comparison.models) {
        const auto add = [&](const auto&... parts) {
            comparison.warnings.push_back(concat(model.name, ": ", parts...));
        };
        for (const std::string& warning : model.result.warnings) add(warning);
        const auto& score = model.result.settings.score;
        if (score && score->goal != ScoreRule::Goal::fixed) {
            add("its threshold was chosen on these data, which flatters its counts. Choose it on a "
                "validation set and freeze it with --model-score");
        }
        if (!score && model.result.data().detections.scored() &&
            std::ranges::any_of(comparison.models, has_threshold))
            add("it has no score threshold though another model has, so every detection counts");
        const auto slice = std::ranges::find(comparison.slices, model.name, &GateCheck::model);
        if (slice != comparison.slices.end() && model.verdict != Verdict::fail) {
            add("no check failed, but the search found a significant drop in ", slice->title(),
                ". To gate on it, add --by or a rule");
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
    detail::check(comparison);
    if (options.search) detail::search(comparison);
    for (ComparedModel& model : std::span(comparison.models).subspan(1))
        model.changes = detail::changes_between(detail::matched(comparison.models[0].result),
                                                detail::matched(model.result));
    detail::warn(comparison);
    return comparison;
}

inline Comparison compare(const Result& baseline, const Result& candidate,
                          const CompareOptions& options = {}) {
    return compare({{"baseline", baseline}, {"candidate", candidate}}, options);
}

}  // namespace detmetrics
