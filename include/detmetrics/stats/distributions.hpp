// Tails and quantiles of the distributions that intervals rest on, from Eigen's special functions.
#pragma once

#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace detmetrics::detail {

/// The positive x at which the rising function `f` reaches `target`, by bisecting its logarithm.
template <class Function>
double solve_rising(const Function& f, double target) {
    double low = -64;
    double high = 64;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        (f(std::exp(middle)) < target ? low : high) = middle;
    }
    return std::exp(low);
}

/// The chance that a standard normal variable exceeds `z`.
inline double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

/// The chance that Student's t with `freedom` degrees of freedom exceeds `t`.
inline double student_tail(double t, double freedom) {
    const double beyond = Eigen::numext::betainc(freedom / 2, 0.5, freedom / (freedom + t * t)) / 2;
    return t > 0 ? beyond : 1 - beyond;
}

/// The inverses of those two, for a `tail` under a half.
inline double normal_critical(double tail) {
    return solve_rising([](double z) { return -normal_tail(z); }, -tail);
}

inline double student_critical(double tail, double freedom) {
    return solve_rising([&](double t) { return -student_tail(t, freedom); }, -tail);
}

/// The chance of `least` successes or more in so many `trials`, for a `least` of 1 or more.
inline double binomial_tail(double least, double trials, double chance) {
    return Eigen::numext::betainc(least, trials - least + 1, chance);
}

inline double beta_quantile(double chance, double a, double b) {
    const auto share = [](double odds) { return odds / (1 + odds); };
    return share(solve_rising(
        [&](double odds) { return Eigen::numext::betainc(a, b, share(odds)); }, chance));
}

inline double gamma_quantile(double chance, double shape) {
    return solve_rising([&](double x) { return Eigen::numext::igamma(shape, x); }, chance);
}

}  // namespace detmetrics::detail
