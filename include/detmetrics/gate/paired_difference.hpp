// The difference in one figure between two models, and how sure it is. Two tests must both be
// passed: a t test on the paired resamples, and a bound on what so few objects can show. Without
// the second, three birds that all went missing would be a drop with no variance.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "detmetrics/stats/bootstrap.hpp"
#include "detmetrics/stats/uncertainty.hpp"

namespace detmetrics::detail {

class PairedDifference {
public:
    /// `models` are the baseline and the candidate. Both must define the figure's average.
    PairedDifference(const Statistic& statistic, std::span<const ResampledStratum> models,
                     const ClassChoice& name)
        : statistic_(&statistic),
          difference_(*difference(models[0].observed(name), models[1].observed(name))),
          trials_(std::max(effective_trials(models[0], name, statistic),
                           effective_trials(models[1], name, statistic))),
          scale_(statistic.total ? trials_ : 1) {
        // Between equal models each trial's difference could as well have had the other sign, so
        // the variance is their sum of squares. This is the least that sum can be.
        const auto least = [&](double gap, double trials) {
            return std::max(statistic.grain * std::abs(gap), gap * gap) / trials;
        };
        if (name || !statistic.needs.curves) {
            least_variance_ = least(difference_, trials_);
        } else {
            Mean mean;
            for (const auto& [label, before] : models[0].observed().classes) {
                if (const Figure gap = difference(before, models[1].observed(label)))
                    mean.add(least(*gap, statistic.trials(before)));
            }
            least_variance_ = *mean.value() / static_cast<double>(mean.count());
        }
        // The rule of three: n trials without a difference still allow one of 3 / n.
        const double all = std::max(statistic.trials(models[0].observed(name)), trials_);
        if (statistic.grain > 0) least_variance_ = std::max(least_variance_, 2.34 / (all * all));
    }

    void measure_spread(std::span<ResampledStratum> models, const ClassChoice& name,
                        const Resampled& resampled) {
        std::vector<double> gaps;
        for (std::size_t i = 0; i < resampled[0].size(); ++i) {
            if (const Figure gap = difference(resampled[0][i], resampled[1][i]))
                gaps.push_back(*gap);
        }
        spread_.emplace(gaps, models, name, *statistic_);
        unchanged_ = models[0].observed(name) == models[1].observed(name) &&
                     std::ranges::all_of(gaps, [](double gap) { return gap == 0; });
    }

    /// Three sites say too little of their own variance to show any drop. So where the `levels` of
    /// an axis share the `units` out between them, one with few pools its variance per trial with
    /// the others', as in an analysis of variance, but never so as to lower it.
    static void pool_variance(std::span<PairedDifference* const> levels, Index units) {
        constexpr double few = 5;
        double spanned = 0;
        double freedom = 0;
        double squares = 0;
        for (const PairedDifference* level : levels) {
            spanned += level->spread_->units;
            freedom += level->spread_->freedom;
            squares += level->spread_->freedom * level->spread_->variance * level->trials_;
        }
        if (spanned > units + 1e-6) return;
        for (PairedDifference* level : levels) {
            Spread& spread = *level->spread_;
            if (spread.freedom == 0 || spread.freedom >= few || 2 * spread.freedom > freedom)
                continue;
            spread.variance = std::max(spread.variance, squares / freedom / level->trials_);
            spread.freedom = std::min(freedom, 2 * few);
        }
    }

    /// The two models did the very same here, so there is nothing to be unsure of.
    [[nodiscard]] bool unchanged() const { return unchanged_; }

    /// The 95% interval of candidate minus baseline.
    [[nodiscard]] std::optional<Interval> interval() const {
        if (unchanged_) return Interval{};
        if (!testable()) return std::nullopt;
        const double reach =
            std::max(spread_->reach(), normal_critical(interval_tail) * std::sqrt(least_variance_));
        const double limit = statistic_->bounded() ? 1 : HUGE_VAL;
        return Interval{std::max(difference_ - reach, -limit) * scale_,
                        std::min(difference_ + reach, limit) * scale_};
    }

    /// The least that `p_value` can be. It needs no resampling.
    [[nodiscard]] double least_p_value() const {
        return drop() <= 0 ? 1 : normal_tail(drop() / std::sqrt(least_variance_));
    }

    /// The chance of a drop this large between equal models.
    [[nodiscard]] double p_value() const {
        if (drop() <= 0 || !testable()) return 1;
        const double t = drop() / std::sqrt(spread_->variance);
        return std::max(least_p_value(), student_tail(t, spread_->freedom));
    }

    /// The smallest drop whose p-value would be `tail`, if there could be one.
    [[nodiscard]] Figure smallest_drop(double tail) const {
        const double z = normal_critical(tail);
        if (!testable() || z * z > trials_) return std::nullopt;
        const double smallest = std::max({spread_->reach(tail), z * z * statistic_->grain / trials_,
                                          z * std::sqrt(least_variance_)});
        return statistic_->bounded() && smallest > 1 ? Figure() : smallest * scale_;
    }

private:
    [[nodiscard]] Figure difference(const Metrics& baseline, const Metrics& candidate) const {
        const Figure before = statistic_->average(baseline);
        const Figure after = statistic_->average(candidate);
        return before && after ? *after - *before : Figure();
    }
    [[nodiscard]] double drop() const {
        return -difference_ * static_cast<int>(statistic_->better);
    }
    [[nodiscard]] bool testable() const { return spread_ && spread_->freedom > 0; }

    const Statistic* statistic_;
    double difference_;
    double trials_;
    double scale_;  ///< From an average to the figure.
    double least_variance_ = 0;
    std::optional<Spread> spread_;
    bool unchanged_ = false;
};

/// Holm's correction, for a family of `tests` whose other members are taken to have p = 1.
inline std::vector<double> holm(std::vector<double> p_values, std::size_t tests) {
    std::vector<Index> order = every_row(p_values.size());
    std::ranges::sort(order, {}, [&](Index i) { return p_values[i]; });
    double so_far = 0;
    for (const Index i : order) {
        so_far = std::max(so_far, p_values[i] * static_cast<double>(tests--));
        p_values[i] = std::min(so_far, 1.0);
    }
    return p_values;
}

}  // namespace detmetrics::detail
