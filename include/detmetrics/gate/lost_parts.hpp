// The three kinds of collapse that fail the gate: a class or stratum that has lost most of its
// figure, a class that the candidate never detects, and a site where it has gone blind.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/gate/verdicts.hpp"
#include "detmetrics/stats/stratum_figures.hpp"

namespace detmetrics::detail {

/// The hits of one class share their ranks, and those of one site its weather, so they go together
/// more than chance would have them.
inline constexpr double collapse_caution = 2;

inline bool had_enough_to_lose(const MeasuredCheck& check) {
    return check.margin && check.paired && check.paired->statistic->rates_finding() &&
           static_cast<double>(check.truths) >= least_truths_to_lose &&
           check.baseline >= least_figure_to_lose * check.paired->scale();
}

inline std::string loss_text(const Losses& losses, const Sampling& sampling) {
    return concat("lost in ", losses.lost, " of ",
                  counted(losses.cells, sampling.in_sequences ? "sequence" : "place"));
}

/// `terms` say how much of what there is to find each model has in each block.
inline void count_losses(MeasuredCheck& check, const std::vector<PairedTerm>& terms,
                         const Sampling& sampling) {
    for (const PairedTerm& cell : sampling.cells.sum(terms)) check.losses.add(cell, 0.5);
    check.losses.collapsed = had_enough_to_lose(check) && *check.candidate <= *check.baseline / 3;
}

/// `checks` are those of one rule.
inline void find_collapses(std::span<MeasuredCheck> checks, const Sampling& sampling) {
    std::vector<Losses> losses;
    for (const MeasuredCheck& check : checks) losses.push_back(check.losses);
    for (std::size_t i = 0;
         const CollapseChance& chance : collapse_chances(losses, 2.0 / 3, collapse_caution)) {
        MeasuredCheck& check = checks[i++];
        check.collapse_p_value = chance.p_value();
        if (check.losses.collapsed)
            check.collapse = concat("collapsed, ", loss_text(check.losses, sampling));
    }
}

/// Here a cell holds any detection of the class, right or wrong, so a rare class has more of them.
inline void find_absent_classes(std::span<MeasuredCheck> checks,
                                std::span<const PlacedModel> models, const Sampling& sampling) {
    const Dataset& candidate = models[1].data();
    std::vector<bool> detected(candidate.classes.size());
    for (const Index label : candidate.detections.label) detected[label] = true;
    const auto absent = [&](const MeasuredCheck& check) {
        if (check.class_name.empty() || !check.stratum.empty() || !had_enough_to_lose(check))
            return false;
        const Index label = candidate.classes.find(check.class_name);
        return label == none || !detected[label];
    };
    if (std::ranges::none_of(checks, absent)) return;

    Dictionary classes;
    for (const auto& [name, metrics] : models[0].result.classes) {
        if (static_cast<double>(metrics.truths) >= least_truths_to_lose) classes.intern(name);
    }
    std::vector<std::vector<PairedTerm>> terms(classes.size());
    for (const PlacedModel& model : models) {
        const Dataset& data = model.data();
        const double first = &model == models.data() ? 1 : 0;
        for (Index row = 0; row < data.detections.size(); ++row) {
            const Index number = classes.find(data.classes[data.detections.label[row]]);
            const Index cell = sampling.cells.of_block[model.block_of_detection[row]];
            if (number != none) terms[number].push_back({cell, 1e-6, first, 1 - first});
        }
    }
    std::vector<Losses> losses(classes.size());
    for (Index number = 0; number < classes.size(); ++number) {
        Losses& own = losses[number];
        for (const PairedTerm& cell : sum_by_block(std::move(terms[number]))) own.add(cell, 0);
        own.collapsed = own.lost == own.cells;
    }
    const std::vector<CollapseChance> chances = collapse_chances(losses, 1, 1);
    for (MeasuredCheck& check : checks) {
        if (!absent(check)) continue;
        // Equal models seldom have even one class that could vanish by chance, so such a class may
        // have far more than its share of the chance of a false failure.
        CollapseChance chance = chances[classes.find(check.class_name)];
        chance.own /= 10;
        check.collapse_p_value = std::min(check.collapse_p_value, chance.p_value());
        check.collapse = "the candidate never detects this class";
    }
}

/// A failed check for each group, or each image that matters to the whole, in which the candidate
/// finds under a fifth of what the baseline does. `recall` holds the terms of the whole set.
inline std::vector<MeasuredCheck> blind_groups(const std::vector<PairedTerm>& recall,
                                               const Result& baseline, const Sampling& sampling,
                                               double margin) {
    const bool grouped = !sampling.group_by.empty();
    const Units& units = grouped ? sampling.units : sampling.scenes;
    const std::vector<PairedTerm> groups = units.sum(recall);
    const auto truths = static_cast<double>(baseline.overall.truths);
    std::vector<Losses> losses(groups.size());
    std::vector<Index> images(groups.size());
    const auto first_of_cell = [&, first = none](const PairedTerm& term) mutable {
        if (first == none || sampling.cells.of_block[term.block] != sampling.cells.of_block[first])
            first = term.block;
        return first;
    };
    for (std::size_t i = 0; const PairedTerm& cell : sum_runs(recall, first_of_cell)) {
        while (groups[i].block != units.of_block[cell.block]) ++i;
        losses[i].add(cell, 0.5);
        images[i] = sampling.blocks.image_of(cell.block);
    }
    for (std::size_t i = 0; i < groups.size(); ++i) {
        const auto& [unit, weight, before, after] = groups[i];
        losses[i].collapsed = weight * truths > least_truths_to_lose - 0.5 &&
                              before >= least_figure_to_lose * weight && after <= before / 5 &&
                              before - after > margin * (grouped ? weight : 1);
    }
    std::vector<MeasuredCheck> checks;
    double smallest = 1;
    const Dataset& data = baseline.data();
    const Axis axis = grouped ? condition_axis(data.images, sampling.group_by) : Axis();
    for (std::size_t i = 0;
         const CollapseChance& chance : collapse_chances(losses, 2.0 / 3, collapse_caution)) {
        const auto& [unit, weight, before, after] = groups[i];
        const Index image = images[i];
        const Losses& own = losses[i++];
        if (chance.p_value() > interval_tail) continue;
        const std::string& level =
            grouped ? axis.levels[axis.level_of_image(image)] : data.images.name(image);
        const GateRule rule{
            .metric = "recall",
            .stratum = concat(grouped ? sampling.group_by : data.image_noun(), '=', level),
            .margin = margin};
        const auto share = [whole = weight, truths](double part) {
            return std::round(part * truths) / std::round(whole * truths);
        };
        MeasuredCheck& check = checks.emplace_back(
            rule, std::abs(share(before)), std::abs(share(after)), Statistic::Better::higher);
        check.truths = std::llround(weight * truths);
        check.guard = true;
        check.p_value = chance.p_value();
        check.verdict = Verdict::fail;
        check.reason = concat("gone blind, ", loss_text(own, sampling));
        smallest = std::min(smallest, weight);
    }
    // Where the baseline too is blind in whole groups, their images go together, as a burst's do.
    const auto natural = std::ranges::count_if(groups, [&](const PairedTerm& group) {
        return group.weight >= smallest / 2 &&
               group.before <= group.weight * baseline.overall.recall.value_or(0) / 5;
    });
    if (std::ssize(checks) <= 2 * natural) checks.clear();
    return checks;
}

}  // namespace detmetrics::detail
