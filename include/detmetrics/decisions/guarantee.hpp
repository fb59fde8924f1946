// Thresholds that meet a goal with a stated confidence: "learn then test" (Angelopoulos et al.,
// 2021), with exact binomial tails.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/index.hpp"
#include "detmetrics/stats/distributions.hpp"

namespace detmetrics::detail {

/// So many cases, of which so many are right. Either may be an effective, fractional number.
struct Trials {
    double cases = 0;
    double right = 0;

    [[nodiscard]] double wrong() const { return std::max(0.0, cases - right); }
    [[nodiscard]] Trials times(double factor) const { return {cases * factor, right * factor}; }

    /// The chance of so good a showing, if the true share that is right were only `goal`.
    [[nodiscard]] double p_value(double goal) const {
        return right > 0 ? binomial_tail(right, right + wrong(), goal) : 1;
    }

    /// By what factor the cases must grow, at the same share, for the p-value to fall to `level`.
    [[nodiscard]] double growth_needed(double goal, double level) const {
        if (right <= (goal + 1e-3) * cases) return HUGE_VAL;
        double low = 1;
        double high = 1;
        while (times(high).p_value(goal) > level) low = std::exchange(high, 2 * high);
        while (high > 1.001 * low) {
            const double middle = (low + high) / 2;
            (times(middle).p_value(goal) > level ? low : high) = middle;
        }
        return high;
    }
};

/// How many cases of these groups tell as much as one case on its own, if a group may be all right
/// or all wrong. Sites are few, so a sample of them cannot rule out one that fails whole.
inline double worst_effect(std::span<const Trials> groups) {
    double cases = 0;
    double squares = 0;
    for (const Trials& group : groups) {
        cases += group.cases;
        squares += group.cases * group.cases;
    }
    return cases > 0 ? squares / cases : 1;
}

/// The same for images: the worst is assumed until errors in several of them show better.
inline double design_effect(std::span<const Trials> groups, double confidence) {
    constexpr double weight_of_worst = 3;  // In groups with an error.
    Trials all;
    for (const Trials& group : groups) {
        all.cases += group.cases;
        all.right += group.cases - group.wrong();
    }
    const double worst = worst_effect(groups);
    const double count = all.cases / worst;
    if (worst <= 1 || count < 2 || all.right == 0 || all.wrong() == 0) return worst;

    const double error_rate = all.wrong() / all.cases;
    double scatter = 0;
    double squared_errors = 0;
    for (const Trials& group : groups) {
        scatter += std::pow(group.wrong() - error_rate * group.cases, 2);
        squared_errors += std::pow(group.wrong(), 2);
    }
    const double seen = std::max(1.0, count / (count - 1) * scatter / (all.right * error_rate));
    const double erring = all.wrong() * all.wrong() / squared_errors;
    const double blend = (erring * seen + weight_of_worst * worst) / (erring + weight_of_worst);
    // Korn and Graubard's allowance for a variance that few groups gave.
    const double tail = std::min(1 - confidence, 0.25);
    const double allowance = student_critical(tail, count - 1) / normal_critical(tail);
    return std::min(worst, blend * allowance * allowance);
}

/// The thresholds that are tried, in rising order. No judgement has a say in them.
inline std::vector<double> score_grid(double lowest, double highest) {
    constexpr Index size = 100;
    const bool shares = lowest >= 0 && highest <= 1;
    std::vector<double> grid(size);
    for (Index i = 0; i < size; ++i)
        grid[i] = shares ? i / double{size} : lowest + (highest - lowest) * i / size;
    return grid;
}

struct Certificate {
    std::optional<double> score{};
    /// If there is none: by about what factor the cases must grow. Infinite if no number would do.
    double growth = HUGE_VAL;
};

/// The lowest score of `grid` that passes Holm's procedure, where `above[i]` are the cases from
/// `grid[i]` up. Nothing is known of the scores under `lowest`, so it is at most one step below.
inline Certificate certify_precision(std::span<const double> grid, std::span<const Trials> above,
                                     double lowest, double goal, double confidence) {
    std::vector<double> p_values;
    p_values.reserve(above.size());
    for (const Trials& trials : above) p_values.push_back(trials.p_value(goal));
    std::vector<Index> order = every_row(grid.size());
    std::ranges::stable_sort(order, {}, [&](Index i) { return p_values[i]; });
    const auto level = [&](Index passed) { return (1 - confidence) / (size_of(grid) - passed); };
    Index least = none;
    for (Index i = 0; i < order.size() && p_values[order[i]] <= level(i); ++i)
        least = std::min(least, order[i]);
    if (least != none) {
        while (least + 1 < grid.size() && grid[least + 1] <= lowest) ++least;
        return {grid[least]};
    }
    Certificate lacking;
    for (const Trials& trials : above) {
        // Only a threshold that would pass at the best factor so far can improve on it.
        if (std::isinf(lacking.growth) || trials.times(lacking.growth).p_value(goal) < level(0))
            lacking.growth = trials.growth_needed(goal, level(0));
    }
    return lacking;
}

/// The fewest hits that show a recall of `goal`, or more than `truths` if none do. Recall only
/// falls as the threshold rises, so the tests need no correction.
inline std::int64_t hits_needed(std::int64_t truths, double effect, double goal,
                                double confidence) {
    std::int64_t too_few = 0;
    std::int64_t enough = truths + 1;
    while (enough - too_few > 1) {
        const std::int64_t hits = std::midpoint(too_few, enough);
        const Trials trials{static_cast<double>(truths), static_cast<double>(hits)};
        (trials.times(1 / effect).p_value(goal) <= 1 - confidence ? enough : too_few) = hits;
    }
    return enough;
}

}  // namespace detmetrics::detail
