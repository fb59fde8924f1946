// Turns rules into checks: finds the classes and strata that each is about, and measures them.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/gate/lost_parts.hpp"
#include "detmetrics/gate/rules.hpp"
#include "detmetrics/gate/verdicts.hpp"
#include "detmetrics/stats/stratum_figures.hpp"

namespace detmetrics::detail {

/// AP, or F1 where a model has no scores, or recall where its false alarms belong to no stratum.
inline const Statistic& default_statistic(Stratum& stratum, const ClassChoice& name) {
    for (const std::string_view metric : {"ap", "ap_at_threshold", "f1"}) {
        const Statistic& statistic = *find_statistic(metric);
        const auto has = [&](StratumFigures& model) {
            return model.estimate(name, statistic).value.has_value();
        };
        if (std::ranges::all_of(stratum.models, has)) return statistic;
    }
    return *find_statistic(stratum.models[0].observed(name).truths > 0 ? "recall" : "ap");
}

inline std::vector<PairedTerm> paired_terms(Stratum& stratum, const ClassChoice& name,
                                            const Statistic& statistic) {
    return paired_terms(stratum.models[0].linearise(name, statistic),
                        stratum.models[1].linearise(name, statistic));
}

/// A check with its two figures. "Each" class or stratum means those in which the truth gives the
/// figure a meaning.
inline std::optional<MeasuredCheck> observe(const GateRule& rule, Stratum& stratum,
                                            const ClassChoice& name) {
    const bool guard =
        rule.class_name == each_one || (!rule.stratum.empty() && rule.level() == each_one);
    const std::int64_t truths = stratum.models[0].observed(name).truths;
    const Statistic* statistic = find_statistic(rule.metric);
    if (guard && truths == 0 && (statistic == nullptr || statistic->of_objects()))
        return std::nullopt;
    if (statistic == nullptr) statistic = &default_statistic(stratum, name);
    const Estimate before = stratum.models[0].estimate(name, *statistic);
    const Estimate after = stratum.models[1].estimate(name, *statistic);
    if (guard && !statistic->of_objects() && before.trials == 0) return std::nullopt;
    if (guard && !before.value && !after.value && !rule.hard()) return std::nullopt;
    MeasuredCheck check(rule, before.value, after.value, statistic->better);
    check.metric = statistic->name;
    check.class_name = name.value_or("");
    if (!rule.stratum.empty()) check.stratum = concat(rule.by(), '=', stratum.level);
    check.truths = truths;
    check.guard = guard;
    if (statistic->form != Statistic::Form::given && statistic->name != "best_score" &&
        before.average && after.average)
        check.paired = paired_difference(*statistic, before, after);
    return check;
}

/// Calls `visit(number of the rule, stratum, class, check)` for each check that `rules` ask of a
/// baseline and one candidate. Those that are recorded for a whole run are left out.
template <class Visit>
void for_each_check(std::span<const PlacedModel> models, const Sampling& sampling,
                    std::span<const GateRule> rules, const Visit& visit) {
    Dictionary axes;
    for (const GateRule& rule : rules) {
        if (!rule.recorded()) axes.intern(rule.by());
    }
    Dictionary classes;
    for (const PlacedModel& model : models) {
        for (const std::string& name : model.data().classes.names()) classes.intern(name);
    }
    for (const std::string& by : axes.names()) {
        std::vector<std::string> levels;
        for_each_stratum(models, sampling, by, [&](Stratum& stratum) {
            levels.push_back(stratum.level);
            for (Index number = 0; number < rules.size(); ++number) {
                const GateRule& rule = rules[number];
                if (rule.recorded() || rule.by() != by) continue;
                if (rule.level() != each_one && rule.level() != stratum.level) continue;
                const auto add = [&](const ClassChoice& name) {
                    if (auto check = observe(rule, stratum, name))
                        visit(number, stratum, name, *check);
                };
                if (rule.class_name == each_one) {
                    for (const std::string& name : classes.names()) add(name);
                } else {
                    add(rule.class_name.empty() ? ClassChoice() : rule.class_name);
                }
            }
        });
        for (const GateRule& rule : rules) {
            if (rule.by() == by && rule.level() != each_one &&
                std::ranges::find(levels, rule.level()) == levels.end())
                throw unknown(concat("level of ", by), rule.level(), levels);
        }
    }
}

/// The checks that `rules` ask of a baseline and one candidate, in the order of the rules, with all
/// their evidence.
inline std::vector<MeasuredCheck> measure_checks(std::span<const PlacedModel> models,
                                                 const Sampling& sampling,
                                                 std::span<const GateRule> rules) {
    std::vector<std::multimap<Index, MeasuredCheck>> by_place(rules.size());
    for_each_check(
        models, sampling, rules,
        [&](Index rule, Stratum& stratum, const ClassChoice& name, MeasuredCheck& check) {
            if (check.paired) {
                const Statistic& statistic = *check.paired->statistic;
                std::vector<PairedTerm> terms = paired_terms(stratum, name, statistic);
                measure_spread(*check.paired, terms, sampling, stratum.within_group);
                if (check.margin && statistic.rates_finding() && check.truths > 0) {
                    // Only in AP does a block's part come from its hits alone.
                    if (!statistic.name.starts_with("ap"))
                        terms = paired_terms(stratum, name, *find_statistic("recall"));
                    count_losses(check, terms, sampling);
                }
            }
            by_place[rule].emplace(stratum.place, std::move(check));
        });
    std::vector<MeasuredCheck> checks;
    for (auto& of_rule : by_place) {
        for (auto& entry : of_rule) checks.push_back(std::move(entry.second));
        const std::span<MeasuredCheck> added = std::span(checks).last(of_rule.size());
        std::map<std::pair<std::string, std::string>, std::vector<PairedDifference*>> levels;
        for (MeasuredCheck& check : added) {
            if (check.paired) levels[{check.metric, check.class_name}].push_back(&*check.paired);
        }
        for (const auto& entry : levels) pool_variance(entry.second, sampling.units.size());
        find_collapses(added, sampling);
    }
    find_absent_classes(checks, models, sampling);
    return checks;
}

/// Where the candidate has gone blind, if any of the `checks` asks how well it finds things
/// overall.
inline std::vector<MeasuredCheck> blind_spots(std::span<const PlacedModel> models,
                                              const Sampling& sampling,
                                              std::span<const MeasuredCheck> checks) {
    const auto overall = std::ranges::find_if(checks, [](const MeasuredCheck& check) {
        return check.class_name.empty() && check.stratum.empty() && check.margin &&
               check.truths > 0 && check.paired && check.paired->statistic->rates_finding();
    });
    std::vector<MeasuredCheck> blind;
    if (overall == checks.end() || sampling.blocks.size() < 2) return blind;
    for_each_stratum(models, sampling, "", [&](Stratum& whole) {
        blind = blind_groups(paired_terms(whole, {}, *find_statistic("recall")), models[0].result,
                             sampling, *overall->margin / overall->paired->scale());
    });
    return blind;
}

}  // namespace detmetrics::detail
