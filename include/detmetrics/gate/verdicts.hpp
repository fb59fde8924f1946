// A check is one rule on one figure of one candidate. Here it gets its verdict.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/gate/paired_difference.hpp"
#include "detmetrics/gate/rules.hpp"

namespace detmetrics {

/// From the best to the worst.
enum class Verdict : std::uint8_t { pass, inconclusive, fail };

namespace detail {

inline std::string_view name_of(Verdict verdict) {
    return std::array{"pass", "inconclusive", "fail"}.at(static_cast<std::size_t>(verdict));
}

struct Ruling {
    Verdict verdict = Verdict::pass;
    std::string reason{};
    bool plain = false;  ///< The reason says no more than the verdict and the interval do.
};

}  // namespace detail

struct GateCheck {
    std::string model{};  ///< The candidate's name.
    GateRule rule{};      ///< With the very metric, class and stratum that were checked.
    detail::Statistic::Better better = detail::Statistic::Better::lower;
    std::int64_t truths = 0;
    bool waivable = false;  ///< No rule names it: it is one of "each class" or "each stratum".
    Figure baseline{};
    Figure candidate{};
    std::optional<detail::PairedDifference> paired{};

    Verdict verdict = Verdict::pass;
    std::string reason{};
    bool plain = false;
    std::optional<Interval> interval{};  ///< Of the difference: 95%, for this check alone.
    Figure p_value{};                    ///< One-sided, and corrected for all the checks together.
    Figure smallest_drop{};              ///< The least drop that these data would have failed.

    void rule_that(detail::Ruling ruling) {
        verdict = ruling.verdict;
        reason = std::move(ruling.reason);
        plain = ruling.plain;
    }

    [[nodiscard]] Figure difference() const {
        return baseline && candidate ? *candidate - *baseline : Figure();
    }

    /// Whether a change of `gap` is worse than `allowed`, by more than rounding.
    [[nodiscard]] bool exceeds(double gap, double allowed) const {
        return -gap * static_cast<int>(better) > allowed + 1e-12;
    }

    /// Such as "recall, corvid, lighting=dusk".
    [[nodiscard]] std::string title() const {
        std::string text = rule.metric;
        for (const std::string* part : {&rule.class_name, &rule.stratum}) {
            if (!part->empty()) text += detail::concat(", ", *part);
        }
        return text;
    }
};

namespace detail {

/// The verdict on a check that has its interval and p-value, and why.
inline Ruling ruling_on(const GateCheck& check) {
    const GateRule& rule = check.rule;
    if (!check.candidate) {
        if (check.baseline || rule.hard()) return {Verdict::fail, "undefined for the candidate"};
        return {Verdict::inconclusive, "undefined for both models"};
    }
    if (rule.min && *check.candidate < *rule.min - 1e-12)
        return {Verdict::fail, concat("under the minimum of ", *rule.min)};
    if (rule.max && *check.candidate > *rule.max + 1e-12)
        return {Verdict::fail, concat("over the maximum of ", *rule.max)};
    const Figure gap = check.difference();
    if (!gap && (rule.margin || rule.max_drop))
        return {Verdict::inconclusive, "undefined for the baseline"};
    if (rule.max_drop && check.exceeds(*gap, *rule.max_drop))
        return {Verdict::fail, concat("worse by more than the limit of ", *rule.max_drop)};
    if (!rule.margin) return {Verdict::pass, "within its limits", true};

    if (!check.interval) return {Verdict::inconclusive, "it rests on one image or group at most"};
    if (check.paired->unchanged()) return {Verdict::pass, "unchanged", true};
    if (check.exceeds(*gap, *rule.margin) && *check.p_value <= interval_tail)
        return {Verdict::fail, concat("significantly worse, past the margin of ", *rule.margin),
                true};
    if (check.exceeds(check.interval->low, *rule.margin) ||
        check.exceeds(check.interval->high, *rule.margin))
        return {Verdict::inconclusive, concat("a drop past ", *rule.margin, " is not ruled out"),
                true};
    return {Verdict::pass, concat("a drop past ", *rule.margin, " is ruled out"), true};
}

/// Judges the checks together. Any one of them can fail the gate, so their p-values are corrected;
/// all must pass for it to pass, so their intervals need no correction. `unlisted` more were tried.
inline void judge(std::span<GateCheck> checks, std::size_t unlisted = 0) {
    std::vector<GateCheck*> family;
    std::vector<double> p_values;
    for (GateCheck& check : checks) {
        if (!check.paired) continue;
        check.interval = check.paired->interval();
        if (!check.rule.margin) continue;
        family.push_back(&check);
        p_values.push_back(check.paired->p_value());
    }
    const std::size_t tests = family.size() + unlisted;
    p_values = holm(std::move(p_values), tests);
    for (std::size_t i = 0; i < family.size(); ++i) {
        GateCheck& check = *family[i];
        check.p_value = p_values[i];
        const Figure smallest =
            check.paired->smallest_drop(interval_tail / static_cast<double>(tests));
        if (smallest) check.smallest_drop = std::max(*smallest, *check.rule.margin);
    }
    for (GateCheck& check : checks) check.rule_that(ruling_on(check));
}

}  // namespace detail

}  // namespace detmetrics
