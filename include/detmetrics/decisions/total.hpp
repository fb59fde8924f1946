// The total of a survey from the detector's count on every unit and the true count on some: a
// regression estimator (Särndal, Swensson and Wretman, 1992). A unit is an image, or a group.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>

#include "detmetrics/stats/distributions.hpp"

namespace detmetrics::detail {

/// The units that have labels.
struct LabelledUnits {
    Eigen::ArrayXd detected{};
    Eigen::ArrayXd truth{};
    Eigen::ArrayXd weight{};  ///< One over the chance of being labelled, or all equal.
    Eigen::ArrayXd unseen{};  ///< The share of a group whose truth is itself an estimate.
};

/// How far the true total may lie from the estimate. Counts are skewed, so a small sample has often
/// missed the very errors that matter most. The last three parts allow for those.
struct Margins {
    double rest = 0;      ///< The estimate, less what was counted.
    double scatter = 0;   ///< From the errors that were seen.
    double missed = 0;    ///< Units whose animals are all missed, as rare as the sample allows.
    double invented = 0;  ///< Likewise, units whose detections are all false.
    double crowded = 0;   ///< Detections beyond the most that a labelled unit has.

    /// The scatter grows with the total, so it reaches further up than down.
    [[nodiscard]] double above() const {
        const double half = rest > 0 ? scatter / rest / 2 : HUGE_VAL;
        return std::hypot(scatter * std::min(std::hypot(1, half) + half, 2.0), missed, crowded);
    }
    [[nodiscard]] double below() const { return std::min(rest, std::hypot(scatter, invented)); }
    [[nodiscard]] double width() const { return above() + below(); }

    /// When each labelled unit stands for only this `share` of the unlabelled ones that it did.
    [[nodiscard]] Margins thinned(double share) const {
        return {rest, scatter * std::sqrt(share), missed * share, invented * share,
                crowded * share};
    }
};

/// `detected` holds the counts of all `units` that are not 0, and `counted` is the sum of the
/// labels. The constants are those that gave the coverage in benchmarks/decisions_coverage.py.
inline Margins margins_of(const LabelledUnits& labelled, std::span<const double> detected,
                          double units, double counted) {
    constexpr double unseen_errors = 2;
    constexpr double crowding = 1.5;
    constexpr double weight_of_prior = 0.25;
    const Eigen::ArrayXd& f = labelled.detected;
    const Eigen::ArrayXd& y = labelled.truth;
    const Eigen::Map<const Eigen::ArrayXd> all(detected.data(), std::ssize(detected));
    const auto n = static_cast<double>(f.size());
    if (n == units) return {};

    Eigen::ArrayXd others = (labelled.weight - 1).max(0.0);  // How many more each stands for.
    if (others.sum() < 1e-9) others.setOnes();
    others *= (units - n) / others.sum();
    const Eigen::ArrayXd w = 1 + others;

    // A line whose errors grow with the count. A slope of 1 has the weight of part of one typical
    // unit, which decides it where the labelled units all have the same count.
    const double typical =
        std::max(1.0, all.sum() / std::max(1.0, static_cast<double>(all.size())));
    const Eigen::ArrayXd q = w / (f + typical / 2);
    const Eigen::ArrayXd d = f - (q * f).sum() / q.sum();
    const double prior = weight_of_prior * units / n * typical / 1.5;
    const double spread = (q * d.square()).sum() + prior;
    const double slope = ((q * d * y).sum() + prior) / spread;
    const double gap = all.sum() - (w * f).sum();
    const double total = (w * y).sum() + slope * gap;

    const Eigen::ArrayXd residual = y - (q * y).sum() / q.sum() - slope * d;
    const Eigen::ArrayXd leverage = q / q.sum() + q * d.square() / spread;
    const Eigen::ArrayXd say = others + gap * q * d / spread;  // In the total of the other units.
    const double variance = ((say.square() + others + w * labelled.unseen) * residual.square() /
                             (1 - leverage).max(1e-9))
                                .sum() +
                            std::pow(gap * prior / spread, 2);
    const double flock = ((w * y).sum() + typical) / ((y > 0).select(w, 0).sum() + 1);
    return {.rest = std::max(0.0, total - counted),
            .scatter = student_critical(0.025, std::max(1.0, n - 2)) * std::sqrt(variance),
            .missed = unseen_errors * others.maxCoeff() * std::max(typical, flock),
            .invented = unseen_errors * others.mean() * typical,
            .crowded = crowding * (all - f.maxCoeff()).max(0.0).sum()};
}

/// About how many more of the `units` must be labelled to halve the interval.
inline double more_to_halve(const Margins& margins, double labelled, double units) {
    if (margins.width() == 0) return 0;
    const double share = solve_rising([&](double some) { return margins.thinned(some).width(); },
                                      margins.width() / 2);
    return units / (1 + share * (units / labelled - 1)) - labelled;
}

}  // namespace detmetrics::detail
