// The difference in one figure between two models, and how sure it is.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/stats/sampling.hpp"
#include "detmetrics/stats/uncertainty.hpp"

namespace detmetrics::detail {

/// A block's part of each model's figure. Over all blocks they add up to the figures.
struct PairedTerm {
    Index block = 0;
    double weight = 0;
    double before = 0;
    double after = 0;

    void add(const PairedTerm& other) {
        weight += other.weight;
        before += other.before;
        after += other.after;
    }
};

inline std::vector<PairedTerm> paired_terms(const Linear& before, const Linear& after) {
    std::vector<PairedTerm> terms;
    terms.reserve(before.terms.size() + after.terms.size());
    for (const Term& term : before.terms)
        terms.push_back({term.block, term.weight / 2, term.shift, 0});
    for (const Term& term : after.terms)
        terms.push_back({term.block, term.weight / 2, 0, term.shift});
    std::ranges::inplace_merge(terms, terms.begin() + std::ssize(before.terms), {},
                               &PairedTerm::block);
    terms = sum_by_block(std::move(terms));
    for (PairedTerm& term : terms) {
        term.before += product(before.value, term.weight);
        term.after += product(after.value, term.weight);
    }
    return terms;
}

/// One unit's part of a drop.
struct UnitDrop {
    Index unit = 0;
    double drop = 0;
};

/// Candidate minus baseline, per trial.
struct PairedDifference {
    const Statistic* statistic = nullptr;
    double observed = 0;
    double smooth = 0;  ///< The same in the linear terms, which the tests are about.
    double trials = 0;
    double least_variance = 0;
    Spread spread{};
    std::vector<UnitDrop> drops{};  ///< Of the units in which the models differ.
    bool alike = false;             ///< They differ in no block.

    /// From an average to the figure.
    [[nodiscard]] double scale() const { return statistic->total ? trials : 1; }
    [[nodiscard]] double drop() const { return -smooth * static_cast<int>(statistic->better); }
    [[nodiscard]] bool testable() const { return spread.freedom > 0; }
    [[nodiscard]] double deviation() const {
        return std::sqrt(std::max(spread.variance, least_variance));
    }
    [[nodiscard]] double reach(double tail) const {
        return student_critical(tail, spread.freedom) * deviation();
    }

    /// The two models did the very same here, so there is nothing to be unsure of.
    [[nodiscard]] bool unchanged() const { return alike && std::abs(observed) < 1e-12; }

    [[nodiscard]] std::optional<Interval> interval() const {
        if (unchanged()) return Interval{};
        if (!testable()) return std::nullopt;
        const double each_side = reach(interval_tail);
        const double limit = statistic->bounded() ? 1 : HUGE_VAL;
        return Interval{std::max(std::min(observed, smooth) - each_side, -limit) * scale(),
                        std::min(std::max(observed, smooth) + each_side, limit) * scale()};
    }

    /// The chance of a drop this large between equal models, by Student's t.
    [[nodiscard]] double p_value() const {
        return drop() > 0 && testable() ? student_tail(drop() / deviation(), spread.freedom) : 1;
    }

    /// The smallest drop whose p-value would be `tail`, if there could be one.
    [[nodiscard]] Figure smallest_drop(double tail) const {
        if (!testable()) return std::nullopt;
        const double t = student_critical(tail, spread.freedom);
        const double smallest = std::max(t * deviation(), t * t * statistic->grain / trials);
        if (t * t > trials || (statistic->bounded() && smallest > 1)) return std::nullopt;
        return smallest * scale();
    }
};

/// What is known of a difference without its terms. Between equal models each trial's difference
/// could as well have had the other sign, so the variance is their sum of squares, and that has a
/// floor. Without it, three birds that all went missing would be a drop with no variance.
inline PairedDifference paired_difference(const Statistic& statistic, const Estimate& before,
                                          const Estimate& after) {
    const double gap = *after.average - *before.average;
    const double trials = std::max({before.trials, after.trials, 1.0});
    // The rule of three: n trials without a difference still allow one of 3 / n.
    const double unseen = 2.34 * std::pow(statistic.grain / trials, 2);
    const double seen = std::max(statistic.grain * std::abs(gap), gap * gap) / trials;
    return {&statistic, gap, gap, trials, std::max(seen, unseen)};
}

/// Finds the spread of a difference from its `terms`, over the units or `within_group`.
inline void measure_spread(PairedDifference& paired, const std::vector<PairedTerm>& terms,
                           const Sampling& sampling, bool within_group) {
    std::vector<PairedTerm> units = (within_group ? sampling.scenes : sampling.units).sum(terms);
    // A class that is all in one frame is as a set that is all in one orthomosaic.
    const bool of_images = within_group ? !sampling.in_sequences : sampling.group_by.empty();
    if (of_images && paired.trials >= Blocks::least_to_cut &&
        effective_count(units) < Sampling::least_images)
        units = sum_runs(terms, sampling.scenes.cutter(paired.trials));

    const auto differs = [](const PairedTerm& term) {
        return std::abs(term.after - term.before) > 1e-12;
    };
    paired.alike = std::ranges::none_of(terms, differs);
    paired.smooth = 0;
    const int sign = paired.statistic->better == Statistic::Better::lower ? -1 : 1;
    for (const PairedTerm& unit : units) {
        paired.smooth += unit.after - unit.before;
        if (differs(unit)) paired.drops.push_back({unit.block, sign * (unit.before - unit.after)});
    }
    const auto variance = [&](const std::vector<PairedTerm>& parts) {
        double squares = 0;
        for (const PairedTerm& part : parts)
            squares += std::pow(part.after - part.before - paired.smooth * part.weight, 2);
        return squares;
    };
    paired.spread = Spread::of(variance(units), effective_count(units));
    if (within_group || sampling.group_by.empty()) return;

    // A few groups may agree by luck, but grouping cannot make their images agree any better.
    const std::vector<PairedTerm> cells = sampling.cells.sum(terms);
    const double of_cells = variance(cells);
    paired.least_variance = std::max(paired.least_variance, of_cells);
    // That part of the variance is well known, which counts where a whole survey is three sites
    // (Satterthwaite). The rest may be under its true size, so the gain is kept small.
    constexpr Index most_freedom = 4;
    if (!paired.testable() || sampling.units.size() > most_freedom + 1) return;
    Spread& spread = paired.spread;
    const double between = 1 - ratio(of_cells, spread.variance).value_or(1);
    const double gained = between > 0 ? spread.freedom / (between * between) : HUGE_VAL;
    spread.freedom = std::max(spread.freedom,
                              std::min<double>({gained, most_freedom, effective_count(cells) - 1}));
}

/// Three sites say too little of their own variance to show any drop. So where the `levels` of an
/// axis share the `units` out between them, one with few pools its variance per trial with the
/// others', as in an analysis of variance, but never so as to lower it.
inline void pool_variance(std::span<PairedDifference* const> levels, Index units) {
    constexpr double few = 5;
    double spanned = 0;
    double freedom = 0;
    double squares = 0;
    for (const PairedDifference* level : levels) {
        spanned += level->spread.units;
        freedom += level->spread.freedom;
        squares += level->spread.freedom * level->spread.variance * level->trials;
    }
    if (spanned > units + 1e-6) return;
    for (PairedDifference* level : levels) {
        Spread& spread = level->spread;
        if (spread.freedom == 0 || spread.freedom >= few || 2 * spread.freedom > freedom) continue;
        spread.variance = std::max(spread.variance, squares / freedom / level->trials);
        spread.freedom = std::min(freedom, 2 * few);
    }
}

}  // namespace detmetrics::detail
