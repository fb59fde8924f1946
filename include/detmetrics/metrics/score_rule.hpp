// Choosing the score threshold: a census wants precision, a deterrent wants recall.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "detmetrics/core/error.hpp"
#include "detmetrics/metrics/curve.hpp"
#include "detmetrics/metrics/sweep.hpp"

namespace detmetrics {

/// A score threshold, or a goal that decides one.
struct ScoreRule {
    enum class Goal : std::uint8_t {
        fixed,      ///< `value` is the threshold.
        best,       ///< The best F-beta, with `value` as beta.
        precision,  ///< The most recall with precision of at least `value`.
        recall,     ///< The most precision with recall of at least `value`.
        alarms,     ///< The most recall with at most `value` false alarms per image.
        count,      ///< The total count nearest the truth's.
    };
    static constexpr std::array<std::string_view, 6> goal_names{"fixed",  "best",   "precision",
                                                                "recall", "alarms", "count"};
    Goal goal = Goal::fixed;
    double value = 0;

    /// Implicit, so that options read `.score = 0.4`.
    ScoreRule(double threshold) : ScoreRule(Goal::fixed, threshold) {}

    ScoreRule(Goal wanted, double level) : goal(wanted), value(level) {
        const bool share = goal == Goal::precision || goal == Goal::recall;
        if (!std::isfinite(value)) throw Error("the score rule ", text(), " needs a finite number");
        if (share && (value <= 0 || value > 1))
            throw Error("in ", text(), ", give a share above 0 and at most 1");
        if (goal == Goal::best && (value <= 0 || value > 1e6))
            throw Error("in ", text(), ", beta must be positive");
        if (goal == Goal::alarms && value < 0)
            throw Error("in ", text(), ", the budget is negative");
    }

    /// Reads "0.4", "best", "best=2", "precision=0.9", "recall=0.9", "alarms=0.1" or "count".
    static ScoreRule parse(std::string_view text) {
        if (const auto threshold = detail::to_number(detail::trimmed(text))) return *threshold;
        const auto parts = detail::split(text, '=');
        const auto goal = detail::parse_enum<Goal>("score rule", parts[0], goal_names);
        if (parts.size() == 1 && (goal == Goal::best || goal == Goal::count)) return {goal, 1};
        const auto level =
            parts.size() == 2 && goal != Goal::count ? detail::to_number(parts[1]) : std::nullopt;
        if (level) return {goal, *level};
        throw Error(
            "cannot read the score rule '", text,
            "'. Write it like 0.4, best, best=2, precision=0.9, recall=0.9, alarms=0.1 or count");
    }

    /// The form that `parse` reads.
    [[nodiscard]] std::string text() const {
        if (goal == Goal::fixed) return detail::concat(value);
        const std::string_view name = goal_names.at(static_cast<std::size_t>(goal));
        const bool bare = goal == Goal::count || (goal == Goal::best && value == 1);
        return bare ? std::string(name) : detail::concat(name, '=', value);
    }
};

namespace detail {

inline void validate_confidence(double confidence) {
    if (!(confidence >= 0.5 && confidence < 1))
        throw Error("the confidence must be 0.5 or more and under 1, like 0.95, not ", confidence);
}

/// The score that best meets `rule`, and of equally good ones the highest. `steps` must hold every
/// score. Returns nothing if there are no steps. If no threshold meets the rule it throws Error,
/// unless it is `lenient`: then all detections count for a goal of recall, and otherwise none.
inline std::optional<double> choose_score(const ScoreRule& rule, std::span<const Step> steps,
                                          std::int64_t truths, std::int64_t images,
                                          bool lenient = false) {
    using Goal = ScoreRule::Goal;
    if (rule.goal == Goal::fixed) return rule.value;
    if (truths == 0 && rule.goal != Goal::alarms) {
        throw Error("there are no truths, so the score rule ", rule.text(),
                    " cannot choose a threshold");
    }
    if (steps.empty()) return std::nullopt;

    // What the rule holds to a bound, if anything, and what it then makes as large as it can.
    const double sign = rule.goal == Goal::alarms ? -1 : 1;
    const auto bounded = [&](const Step& step) {
        if (rule.goal == Goal::precision) return precision_at(step);
        if (rule.goal == Goal::recall) return recall_at(step, truths);
        return rule.goal == Goal::alarms
                   ? -static_cast<double>(step.fp) / static_cast<double>(images)
                   : HUGE_VAL;
    };
    const auto merit = [&](const Step& step) {
        if (bounded(step) < sign * rule.value) return -HUGE_VAL;
        if (rule.goal == Goal::best) return f_beta_at(step, truths, rule.value);
        if (rule.goal == Goal::recall) return precision_at(step);
        return static_cast<double>(rule.goal == Goal::count ? -std::abs(step.tp + step.fp - truths)
                                                            : step.tp);
    };
    const Step& chosen = *std::ranges::max_element(steps, {}, merit);
    if (merit(chosen) > -HUGE_VAL) return chosen.score;
    if (lenient)
        return rule.goal == Goal::recall ? std::ranges::min(steps, {}, &Step::score).score
                                         : HUGE_VAL;
    const Step& nearest = *std::ranges::max_element(steps, {}, bounded);
    throw Error("no score threshold gives ", rule.text(), ". The nearest is ",
                std::round(sign * bounded(nearest) * 1e4) / 1e4, ", at score ", nearest.score);
}

}  // namespace detail

}  // namespace detmetrics
