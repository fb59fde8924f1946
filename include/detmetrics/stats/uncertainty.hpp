// From the spread of a figure over resamples to its 95% interval. docs/gate.md has the reasoning.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "detmetrics/stats/distributions.hpp"
#include "detmetrics/stats/sample.hpp"

namespace detmetrics {

namespace detail {

/// The chance left beyond each end of an interval, and the chance allowed for a false failure.
inline constexpr double interval_tail = 0.025;

}  // namespace detail

struct Interval {
    double low = 0;
    double high = 0;

    bool operator==(const Interval&) const = default;
};

namespace detail {

/// A variance, and how well it is known.
struct Spread {
    double variance = 0;
    double freedom = 0;  ///< 0 if the figure rests on one unit, so that its variance is unknown.
    double units = 0;    ///< As many equal units as would weigh the same (Kish).

    /// Resampling k equal units shows only (k - 1) / k of their variance, and estimates it with
    /// k - 1 degrees of freedom.
    static Spread of(double resampled_variance, double units) {
        if (units < 1 + 1e-9) return {.units = units};
        return {resampled_variance * units / (units - 1), std::max(units - 1, 1.0), units};
    }

    static Spread of(const Resampled& resampled) {
        const std::vector<double>& values = resampled.averages;
        if (values.size() < 2) return {.units = resampled.units};
        const auto value = Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
        const auto draws = static_cast<double>(values.size() - 1);
        const bool varies = value.minCoeff() < value.maxCoeff();
        Spread spread =
            of(varies ? (value - value.mean()).square().sum() / draws : 0, resampled.units);
        if (spread.freedom > 0) spread.freedom = 1 / (1 / spread.freedom + 1 / draws);
        return spread;
    }

    [[nodiscard]] double reach(double tail = interval_tail) const {
        return student_critical(tail, freedom) * std::sqrt(variance);
    }
};

/// The bounds of a share of independent trials: Clopper and Pearson's if `exact`, else Jeffreys'.
/// A share of 0 or 1 can be wrong on one side only, which then gets both tails.
inline Interval share_bounds(double share, double trials, bool exact) {
    const double edge = std::pow(2 * interval_tail, 1 / trials);
    if (share <= 0) return {0, 1 - edge};
    if (share >= 1 - 1e-12) return {std::min(edge, share), 1};
    const double yes = share * trials;
    const double no = trials - yes;
    const double prior = exact ? 0 : 0.5;
    return {std::min(share, beta_quantile(interval_tail, yes + prior, no + 1 - prior)),
            std::max(share, beta_quantile(1 - interval_tail, yes + 1 - prior, no + prior))};
}

/// Likewise for events per trial: Garwood's exact Poisson bounds.
inline Interval rate_bounds(double rate, double trials) {
    const double events = rate * trials;
    if (events <= 0) return {0, -std::log(2 * interval_tail) / trials};
    return {gamma_quantile(interval_tail, events) / trials,
            gamma_quantile(1 - interval_tail, events + 1) / trials};
}

/// The interval of a figure per trial. Shares and rates take the bounds for as many independent
/// trials as would give their spread, as Korn and Graubard do for surveys.
inline std::optional<Interval> average_bounds(const Statistic& statistic, double value,
                                              double trials, const Spread& spread) {
    using Form = Statistic::Form;
    const bool exact = statistic.form == Form::proportion;
    const bool independent = spread.units > trials - 1e-6;
    if (statistic.bounded() && independent && (exact || spread.variance == 0))
        return share_bounds(value, trials, exact);
    if (spread.freedom == 0) return std::nullopt;
    const double reach = spread.reach();
    if (statistic.form == Form::number) return Interval{value - reach, value + reach};
    if (statistic.form == Form::size || statistic.form == Form::error)
        return Interval{std::max(0.0, value - reach), value + reach};

    const double one_trial = statistic.bounded() ? value * (1 - value) : value;
    double worth = 0;
    if (reach > 1e-12 && one_trial > 1e-12) {
        worth = std::min(trials / statistic.grain,
                         one_trial * std::pow(normal_critical(interval_tail) / reach, 2));
    } else {
        const auto critical = [](double n) {
            return student_critical(interval_tail, std::max(n - 1, 1.0));
        };
        worth = trials * std::pow(std::min(1.0, critical(trials) / critical(spread.units)), 2);
    }
    return statistic.bounded() ? share_bounds(value, worth, exact) : rate_bounds(value, worth);
}

/// The 95% interval of one model's figure. There is none if the figure is undefined, or if all its
/// trials lie in one unit.
inline std::optional<Interval> interval_of(const Estimate& estimate, const Resampled& resampled) {
    if (!estimate.average) return std::nullopt;
    const Statistic& statistic = resampled.statistic;
    const auto bounds =
        average_bounds(statistic, *estimate.average, estimate.trials, Spread::of(resampled));
    if (!bounds || !statistic.total) return bounds;
    return Interval{bounds->low * estimate.trials, bounds->high * estimate.trials};
}

}  // namespace detail

}  // namespace detmetrics
