// Turns rules into checks: finds the classes and strata that each is about, and measures them.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/gate/rules.hpp"
#include "detmetrics/gate/verdicts.hpp"
#include "detmetrics/stats/bootstrap.hpp"

namespace detmetrics::detail {

/// AP, or F1 where a model has no scores, or recall where its false alarms belong to no stratum.
inline const Statistic& default_statistic(const Metrics& baseline, const Metrics& candidate) {
    for (const std::string_view name : {"ap", "ap_at_threshold", "f1"}) {
        const Statistic& statistic = *find_statistic(name);
        if (statistic.value(baseline) && statistic.value(candidate)) return statistic;
    }
    return *find_statistic(baseline.truths > 0 ? "recall" : "ap");
}

/// Measures the checks that `rules` ask of a baseline and one candidate, in the order of the rules.
class CheckMaker {
public:
    /// With `screen`, a check that could not fail is only counted, which spares its resampling.
    CheckMaker(const Bootstrap& pair, std::span<const GateRule> rules, bool screen)
        : rules_(rules), screen_(screen) {
        for (const Matched& model : pair.models) {
            for (const std::string& name : model.matcher.data().classes.names())
                classes_.intern(name);
        }
        Dictionary axes;
        for (const GateRule& rule : rules) {
            if (rule.recorded()) continue;
            axes.intern(rule.by());
            if (!rule.class_name.empty() && rule.class_name != each_one)
                classes_.intern(rule.class_name);
        }
        for (const std::string& by : axes.names()) {
            std::vector<std::string> levels;
            pair.for_each_stratum(
                by, [&](const std::string& level, Index place, std::span<ResampledStratum> models) {
                    levels.push_back(level);
                    measure(by, level, place, models);
                });
            for (const GateRule& rule : rules) {
                if (rule.by() == by && rule.level() != each_one &&
                    std::ranges::find(levels, rule.level()) == levels.end())
                    throw unknown(concat("level of ", by), rule.level(), levels);
            }
        }
        if (!screen) pool_variances(pair.resamples.units());
    }

    [[nodiscard]] std::size_t screened_out() const { return screened_out_; }

    /// Appends the checks, for the candidate called `model`.
    void move_to(std::vector<GateCheck>& checks, const std::string& model) {
        for (auto& entry : checks_) checks.emplace_back(std::move(entry.second)).model = model;
    }

private:
    void pool_variances(Index units) {
        std::map<std::tuple<Index, std::string, std::string>, std::vector<PairedDifference*>>
            levels;
        for (auto& [key, check] : checks_) {
            if (check.paired)
                levels[{key.first, check.rule.metric, check.rule.class_name}].push_back(
                    &*check.paired);
        }
        for (const auto& entry : levels) PairedDifference::pool_variance(entry.second, units);
    }

    void measure(const std::string& by, const std::string& level, Index place,
                 std::span<ResampledStratum> models) {
        std::map<ClassChoice, std::pair<Needs, std::vector<PairedDifference*>>> pending;
        for (Index number = 0; number < rules_.size(); ++number) {
            const GateRule& rule = rules_[number];
            const bool each_level = !by.empty() && rule.level() == each_one;
            if (rule.recorded() || rule.by() != by) continue;
            if (!by.empty() && !each_level && rule.level() != level) continue;
            const bool each_class = rule.class_name == each_one;
            const auto add = [&](const ClassChoice& name) {
                auto check = make(rule, name, models, each_level || each_class);
                if (!check) return;
                check->rule.stratum = by.empty() ? "" : concat(by, '=', level);
                GateCheck& kept =
                    checks_.emplace(std::pair(number, place), std::move(*check))->second;
                if (!kept.paired) return;
                pending[name].first.add(find_statistic(kept.rule.metric)->needs);
                pending[name].second.push_back(&*kept.paired);
            };
            if (each_class) {
                for (const std::string& name : classes_.names()) add(name);
            } else {
                add(rule.class_name.empty() ? ClassChoice() : rule.class_name);
            }
        }
        resample_classes(
            models, classes_.names(), [&](const ClassChoice& name) { return pending[name].first; },
            [&](const ClassChoice& name, const Resampled& resampled) {
                for (PairedDifference* paired : pending[name].second)
                    paired->measure_spread(models, name, resampled);
            });
    }

    /// "Each" class or stratum means those in which the truth gives the figure a meaning.
    std::optional<GateCheck> make(const GateRule& rule, const ClassChoice& name,
                                  std::span<const ResampledStratum> models, bool one_of_each) {
        const Metrics& before = models[0].observed(name);
        const Metrics& after = models[1].observed(name);
        const Statistic& statistic =
            rule.metric.empty() ? default_statistic(before, after) : *find_statistic(rule.metric);
        if (one_of_each &&
            (statistic.of_objects() ? before.truths == 0 : statistic.trials(before) == 0))
            return std::nullopt;
        GateCheck check{.rule = rule,
                        .better = statistic.better,
                        .truths = before.truths,
                        .waivable = one_of_each && statistic.of_objects(),
                        .baseline = statistic.value(before),
                        .candidate = statistic.value(after)};
        if (one_of_each && !check.baseline && !check.candidate && !rule.hard()) return std::nullopt;
        check.rule.metric = statistic.name;
        check.rule.class_name = name.value_or("");
        if (statistic.form != Statistic::Form::given && statistic.average(before) &&
            statistic.average(after))
            check.paired.emplace(statistic, models, name);
        if (!screen_ || (check.paired && check.exceeds(*check.difference(), *rule.margin) &&
                         check.paired->least_p_value() <= interval_tail))
            return check;
        ++screened_out_;
        return std::nullopt;
    }

    std::span<const GateRule> rules_;
    bool screen_;
    Dictionary classes_;
    std::multimap<std::pair<Index, Index>, GateCheck> checks_;  ///< By rule, then by stratum.
    std::size_t screened_out_ = 0;
};

/// The rules of a search: every class, size and condition, alone and crossed.
inline std::vector<GateRule> search_rules(const Matched& model, const SizeEdges& edges,
                                          const std::string& group_by, double margin) {
    constexpr Index most_levels = 50;  // A condition with more is a name or a time.
    const Dataset& data = model.matcher.data();
    std::vector<std::string> strata{""};
    for (const auto& [name, factor] : data.images.conditions) {
        const bool nameable = name.find_first_of(":=") == not_found && trimmed(name) == name &&
                              !name.empty() && name != "size" && name != "crowding";
        const Index levels = factor.levels.size();
        if (nameable && name != group_by && levels > 1 && levels <= most_levels)
            strata.push_back(name);
    }
    if (!data.truths.points && (data.in_pixels || edges.percent)) {
        for (const std::string& condition : std::vector(strata))
            strata.push_back(condition.empty() ? "size" : condition + ":size");
    }
    const auto& labels = data.truths.label;
    const bool one_class = std::ranges::adjacent_find(labels, std::not_equal_to{}) == labels.end();
    std::vector<GateRule> rules;
    for (const std::string& stratum : strata) {
        if (!stratum.empty()) rules.push_back({.stratum = stratum, .margin = margin});
        if (one_class) continue;
        rules.push_back(
            {.class_name = std::string(each_one), .stratum = stratum, .margin = margin});
    }
    return rules;
}

}  // namespace detmetrics::detail
