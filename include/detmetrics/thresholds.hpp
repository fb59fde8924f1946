// A threshold for each class, from detections that a person has judged right or wrong.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/decisions/guarantee.hpp"
#include "detmetrics/decisions/logistic.hpp"
#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/metrics/score_rule.hpp"

namespace detmetrics {

struct Judgement {
    Index label = 0;
    double score = 0;
    bool right = false;
    /// How many detections it stands for. With 0 it has no part in precision.
    double weight = 1;
    Index group = detail::none;  ///< Its site or recording, if those of one are related.
};

struct Judgements {
    Dictionary classes{};
    std::vector<Judgement> rows{};
    bool weighted = false;  ///< It is known how they were drawn.
    std::string group_by{};
    std::vector<std::string> notes{};
};

struct ThresholdGoals {
    double probability = 0.9;  ///< That a detection at the threshold is right.
    Figure precision{};        ///< Of all detections from the threshold up.
    double confidence = 0.95;  ///< With which the precision holds.

    void validate() const {
        for (const auto& [name, share] : {std::pair("probability", probability),
                                          std::pair("precision", precision.value_or(0.5))}) {
            if (!(share > 0 && share < 1))
                throw Error("the ", name, " must be above 0 and under 1, not ", share);
        }
        detail::validate_confidence(confidence);
    }
};

struct JudgedBand {
    double score = 0;  ///< The mean.
    std::int64_t judged = 0;
    std::int64_t right = 0;
};

struct ClassThresholds {
    std::int64_t judged = 0;
    std::int64_t right = 0;
    Figure score_at_probability{};
    Figure intercept{};
    Figure slope{};
    std::string remark{};  ///< Why there is no such score, or why it is weak.
    Figure certified_score{};
    /// If none is certified: about how many more judgements would do it, if any number would.
    std::optional<std::int64_t> more_to_judge{};
    std::vector<JudgedBand> bands{};
};

struct Thresholds {
    ThresholdGoals goals{};
    Named<ClassThresholds> classes{};
    bool on_logit = true;  ///< False if the scores leave 0 to 1, and are fitted as they are.
    bool weighted = false;
    std::string group_by{};
    std::vector<std::string> notes{};

    /// What the regression sees of a score. One of 0 or 1 was rounded to that.
    [[nodiscard]] double predictor(double score) const {
        if (!on_logit) return score;
        return detail::logit(score <= 0 ? 1e-4 : score >= 1 ? 1 - 1e-4 : score);
    }

    /// The fitted probability that a detection is right.
    [[nodiscard]] Figure probability(const ClassThresholds& own, double score) const {
        if (!own.intercept || !own.slope) return {};
        return detail::logistic(*own.intercept + *own.slope * predictor(score));
    }

    /// The threshold to use: the certified one if a precision was asked for. Infinite if none.
    [[nodiscard]] double score(const ClassThresholds& own) const {
        return (goals.precision ? own.certified_score : own.score_at_probability)
            .value_or(HUGE_VAL);
    }
};

namespace detail {

/// Why no line fits, or nothing if one does. Here and below, the rows are in order of rising score.
inline std::string obstacle_to_fit(std::span<const Judgement> rows, const Thresholds& all) {
    constexpr std::size_t fewest = 10;
    std::vector<double> right;
    std::vector<double> wrong;
    for (const Judgement& row : rows) (row.right ? right : wrong).push_back(row.score);
    if (rows.size() < fewest) return concat("too few judged: a fit needs ", fewest);
    if (wrong.empty()) return "all are right, so there is no curve to fit";
    if (right.empty()) return "all are wrong, so there is no curve to fit";
    if (rows.front().score == rows.back().score) return "all have the same score";
    if (all.predictor(right.back()) <= all.predictor(wrong.front()))
        return "a perfect split, with the wrong ones on top, so no curve fits";
    if (all.predictor(wrong.back()) > all.predictor(right.front())) return "";
    return concat("a perfect split, wrong up to ", wrong.back(), " and right from ", right.front(),
                  ", so no curve fits");
}

/// Drawing by score does not bias a regression on the score, so the weights have no part.
inline void fit_threshold(std::span<const Judgement> rows, const Thresholds& all,
                          ClassThresholds& own) {
    constexpr std::int64_t fewest_of_a_kind = 10;
    own.remark = obstacle_to_fit(rows, all);
    if (!own.remark.empty()) return;
    Eigen::ArrayXd x(own.judged);
    Eigen::ArrayXd y(own.judged);
    for (Eigen::Index i = 0; const Judgement& row : rows) {
        x[i] = all.predictor(row.score);
        y[i++] = row.right ? 1 : 0;
    }
    const Line line = fit_logistic(x, y);
    own.intercept = line.intercept;
    own.slope = line.slope;
    if (line.slope < 1e-9) {
        own.remark = "higher scores are not right more often";
        return;
    }
    const double at = (logit(all.goals.probability) - line.intercept) / line.slope;
    own.score_at_probability = all.on_logit ? logistic(at) : at;
    std::vector<std::string> doubts;
    if (const auto rarer = std::min(own.right, own.judged - own.right); rarer < fewest_of_a_kind)
        doubts.push_back(concat("rests on only ", rarer, rarer == own.right ? " right" : " wrong"));
    if (at < x.minCoeff()) doubts.emplace_back("lies under every judged score");
    if (at > x.maxCoeff()) doubts.emplace_back("lies over every judged score");
    own.remark = doubts.empty() ? "" : examples(doubts);
}

/// The design effect among the rows from the lowest score at which the sample meets the goal.
inline double grouping_effect(std::span<const Judgement> rows, double goal) {
    auto right = static_cast<double>(std::ranges::count(rows, true, &Judgement::right));
    for (; !rows.empty() && right < goal * size_of(rows); rows = rows.subspan(1))
        right -= rows.front().right ? 1 : 0;
    std::map<Index, Index> places;
    std::vector<Trials> groups;
    for (const Judgement& row : rows) {
        const Index place = row.group == none
                                ? size_of(groups)
                                : places.try_emplace(row.group, size_of(groups)).first->second;
        if (place == groups.size()) groups.emplace_back();
        ++groups[place].cases;
    }
    return worst_effect(groups);
}

/// Counted in units of the heaviest row, no row is more than one case, and the bound stays safe.
inline void certify_threshold(std::span<const Judgement> rows, std::span<const double> grid,
                              double goal, double confidence, ClassThresholds& own) {
    while (!rows.empty() && rows.front().weight == 0) rows = rows.subspan(1);
    if (rows.empty()) return;
    const double effect = grouping_effect(rows, goal);
    std::vector<Trials> above(grid.size());
    Trials sum;
    double heaviest = 0;
    auto row = rows.rbegin();
    for (Index i = size_of(grid); i-- > 0;) {
        for (; row != rows.rend() && row->score >= grid[i]; ++row) {
            sum.cases += row->weight;
            sum.right += row->right ? row->weight : 0;
            heaviest = std::max(heaviest, row->weight);
        }
        if (heaviest > 0) above[i] = sum.times(1 / (heaviest * effect));
    }
    const Certificate found = certify_precision(grid, above, rows.front().score, goal, confidence);
    own.certified_score = found.score;
    if (std::isfinite(found.growth))
        own.more_to_judge = std::llround(std::ceil((found.growth - 1) * size_of(rows)));
}

/// Up to ten runs of about equally many rows.
inline std::vector<JudgedBand> judged_bands(std::span<const Judgement> rows) {
    std::vector<JudgedBand> bands(std::clamp<std::size_t>(rows.size() / 10, 1, 10));
    for (std::size_t i = 0; i < rows.size(); ++i) {
        JudgedBand& band = bands[i * bands.size() / rows.size()];
        band.score += (rows[i].score - band.score) / static_cast<double>(++band.judged);
        band.right += rows[i].right ? 1 : 0;
    }
    return bands;
}

}  // namespace detail

/// The judged detections of a class must be a random sample of its detections, or be weighted.
inline Thresholds thresholds(Judgements judged, const ThresholdGoals& goals = {}) {
    goals.validate();
    std::vector<Judgement>& rows = judged.rows;
    if (rows.empty()) throw Error("no detection has been judged");
    for (const Judgement& row : rows) {
        if (row.label >= judged.classes.size() || !std::isfinite(row.score + row.weight) ||
            row.weight < 0)
            throw Error("a judgement needs a known class, a finite score and a weight from 0 up");
    }
    std::ranges::sort(rows, {},
                      [](const Judgement& row) { return std::pair(row.score, row.right); });
    const std::vector<double> grid = detail::score_grid(rows.front().score, rows.back().score);
    Thresholds all{.goals = goals,
                   .on_logit = rows.front().score >= 0 && rows.back().score <= 1,
                   .weighted = judged.weighted,
                   .group_by = judged.group_by,
                   .notes = std::move(judged.notes)};
    const auto by_class = detail::group_by(
        rows.size(), judged.classes.size(), [&](Index row) { return rows[row].label; },
        [&](Index row) { return rows[row]; });
    for (const Index label : detail::natural_order(judged.classes.names())) {
        const std::span<const Judgement> own_rows = by_class[label];
        ClassThresholds own{.judged = std::ssize(own_rows),
                            .right = std::ranges::count(own_rows, true, &Judgement::right)};
        detail::fit_threshold(own_rows, all, own);
        if (goals.precision)
            detail::certify_threshold(own_rows, grid, *goals.precision, goals.confidence, own);
        if (!own_rows.empty()) own.bands = detail::judged_bands(own_rows);
        all.classes.emplace_back(judged.classes[label], std::move(own));
    }
    return all;
}

}  // namespace detmetrics
