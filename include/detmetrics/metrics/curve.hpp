// Precision, recall and F-beta against the score threshold.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <span>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/metrics/average_precision.hpp"
#include "detmetrics/metrics/sweep.hpp"

namespace detmetrics {

using CountArray = Eigen::Array<std::int64_t, Eigen::Dynamic, 1>;

namespace detail {

/// (1 + b^2) tp / (b^2 truths + tp + fp). Recall weighs `beta` times as much as precision.
inline double f_beta_at(const Step& step, std::int64_t truths, double beta = 1) {
    const double weight = product(beta, beta);
    return (1 + weight) * static_cast<double>(step.tp) /
           (product(weight, static_cast<double>(truths)) + static_cast<double>(step.tp + step.fp));
}

}  // namespace detail

/// One entry for each distinct score, from the highest down. Recall is NaN if there are no truths.
struct Curve {
    Eigen::ArrayXd score;
    CountArray tp;
    CountArray fp;
    Eigen::ArrayXd precision;
    Eigen::ArrayXd recall;
    Eigen::ArrayXd f_beta;

    Curve(std::span<const Step> steps, std::int64_t truths, double beta)
        : score(std::ssize(steps)),
          tp(score.size()),
          fp(score.size()),
          precision(score.size()),
          recall(score.size()),
          f_beta(score.size()) {
        for (Eigen::Index i = 0; const Step& step : steps) {
            score[i] = step.score;
            tp[i] = step.tp;
            fp[i] = step.fp;
            precision[i] = detail::precision_at(step);
            recall[i] = truths == 0 ? NAN : detail::recall_at(step, truths);
            f_beta[i++] = detail::f_beta_at(step, truths, beta);
        }
    }
};

}  // namespace detmetrics
