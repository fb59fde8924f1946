// Logistic regression on one variable, by plain maximum likelihood and Newton's method.
#pragma once

#include <Eigen/Core>
#include <cmath>

namespace detmetrics::detail {

inline double logit(double share) { return std::log(share / (1 - share)); }
inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

struct Line {
    double intercept = 0;
    double slope = 0;
};

/// `y` holds 0 and 1, whose ranges of `x` must overlap: otherwise there is no best line.
inline Line fit_logistic(const Eigen::ArrayXd& x, const Eigen::ArrayXd& y) {
    const auto loss = [&](const Line& line) {
        const Eigen::ArrayXd against = (1 - 2 * y) * (line.intercept + line.slope * x);
        return (against.max(0.0) + (-against.abs()).exp().log1p()).sum();
    };
    Line line{logit(y.mean()), 0};
    double least = loss(line);
    for (int round = 0; round < 200; ++round) {
        const Eigen::ArrayXd fitted = (1 + (-line.intercept - line.slope * x).exp()).inverse();
        const Eigen::ArrayXd weight = fitted * (1 - fitted);
        // About the weighted mean of x, the two parameters are independent.
        const double centre = (weight * x).sum() / weight.sum();
        const double level = (y - fitted).sum() / weight.sum();
        const double pull = ((y - fitted) * (x - centre)).sum();
        const double turn = pull / (weight * (x - centre).square()).sum();
        const double gain = level * level * weight.sum() + turn * pull;
        if (!(gain > 1e-20)) break;
        for (int halvings = 0; halvings < 30; ++halvings) {
            const double step = std::ldexp(1.0, -halvings);
            const Line next{line.intercept + step * (level - turn * centre),
                            line.slope + step * turn};
            const double now = loss(next);
            if (!(now <= least * (1 + 1e-12))) continue;
            line = next;
            least = now;
            break;
        }
    }
    return line;
}

}  // namespace detmetrics::detail
