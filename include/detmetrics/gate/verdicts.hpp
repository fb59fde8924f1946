// A check is one rule on one figure of one candidate. Here it gets its verdict.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/gate/collapses.hpp"
#include "detmetrics/gate/rules.hpp"
#include "detmetrics/gate/swaps.hpp"

namespace detmetrics {

/// From the best to the worst.
enum class Verdict : std::uint8_t { pass, inconclusive, fail };

/// A rule, with the very metric, class and stratum that were checked, and what came of it.
struct GateCheck : GateRule {
    std::string model{};  ///< The candidate's name.
    std::int64_t truths = 0;
    Figure baseline{};
    Figure candidate{};
    Figure difference{};                 ///< Candidate minus baseline.
    Figure drop{};                       ///< The same, as a change for the worse.
    std::optional<Interval> interval{};  ///< Of the difference: 95%, for this check alone.
    Figure p_value{};                    ///< One-sided, and corrected for all the checks together.
    Figure smallest_drop{};              ///< The least drop that these data would have failed.
    Verdict verdict = Verdict::pass;
    std::string reason{};
    bool guard = false;   ///< No rule names it: it is one of "each class" or "each stratum".
    bool waived = false;  ///< It is inconclusive, but does not hold up a pass.

    /// Whether the drop is over `allowed`, by more than rounding.
    [[nodiscard]] bool drops_past(double allowed) const { return drop > allowed + 1e-12; }

    /// Such as "recall, corvid, lighting=dusk".
    [[nodiscard]] std::string title() const {
        std::string text = metric;
        for (const std::string* part : {&class_name, &stratum}) {
            if (!part->empty()) text += detail::concat(", ", *part);
        }
        return text;
    }
};

namespace detail {

inline std::string_view name_of(Verdict verdict) {
    return std::array{"pass", "inconclusive", "fail"}.at(static_cast<std::size_t>(verdict));
}

/// A check, with the evidence that it is judged on.
struct MeasuredCheck : GateCheck {
    Statistic::Better better = Statistic::Better::lower;
    std::optional<PairedDifference> paired{};
    Losses losses{};
    double collapse_p_value = 1;
    std::string collapse{};  ///< What was lost, in words.

    MeasuredCheck(const GateRule& rule, Figure before, Figure after,
                  Statistic::Better direction = Statistic::Better::lower)
        : better(direction) {
        static_cast<GateRule&>(*this) = rule;
        baseline = before;
        candidate = after;
        if (!before || !after) return;
        difference = *after - *before;
        drop = -*difference * static_cast<int>(better);
    }

    /// The least and the most that the interval lets the drop be.
    [[nodiscard]] std::pair<double, double> drop_bounds() const {
        if (better == Statistic::Better::lower) return {interval->low, interval->high};
        return {-interval->high, -interval->low};
    }

    /// Whether any swap of the two models' outputs could have failed it.
    [[nodiscard]] bool could_fail() const {
        if (!margin || !paired || !paired->testable() || paired->drops.empty()) return false;
        double most = std::abs(paired->observed - paired->smooth);
        for (const UnitDrop& unit : paired->drops) most += std::abs(unit.drop);
        return most * paired->scale() > *margin;
    }
};

/// The verdict on a check that has its interval and p-value, and why.
inline std::pair<Verdict, std::string> ruling_on(const MeasuredCheck& check) {
    if (!check.candidate) {
        if (check.baseline || check.hard()) return {Verdict::fail, "undefined for the candidate"};
        return {Verdict::inconclusive, "undefined for both models"};
    }
    if (check.min && *check.candidate < *check.min - 1e-12)
        return {Verdict::fail, concat("under the minimum of ", *check.min)};
    if (check.max && *check.candidate > *check.max + 1e-12)
        return {Verdict::fail, concat("over the maximum of ", *check.max)};
    if (!check.drop && (check.margin || check.max_drop))
        return {Verdict::inconclusive, "undefined for the baseline"};
    if (check.max_drop && check.drops_past(*check.max_drop))
        return {Verdict::fail, concat("worse by more than the limit of ", *check.max_drop)};
    if (!check.margin) return {Verdict::pass, "within its limits"};

    const double margin = *check.margin;
    if (check.drops_past(margin) && check.p_value.value_or(1) <= interval_tail) {
        if (check.collapse_p_value <= interval_tail) return {Verdict::fail, check.collapse};
        return {Verdict::fail, concat("significantly worse, past the margin of ", margin)};
    }
    if (!check.interval) return {Verdict::inconclusive, "it rests on one image or group at most"};
    if (check.paired->unchanged()) return {Verdict::pass, "unchanged"};
    const auto [least, most] = check.drop_bounds();
    if (most <= margin + 1e-12)
        return {Verdict::pass, concat("a drop past ", margin, " is ruled out")};
    if (least <= 0)
        return {Verdict::inconclusive, concat("a drop past ", margin, " is not ruled out")};
    if (!check.drops_past(margin))
        return {Verdict::inconclusive, concat("worse, but perhaps within the margin of ", margin)};
    return {Verdict::inconclusive, "worse, but among so many checks it could be chance"};
}

/// Gives its verdict to a check that is one of `tests`. A `better_p_value` is corrected already.
inline void judge(MeasuredCheck& check, double tests, double better_p_value = 1) {
    if (check.paired) check.interval = check.paired->interval();
    if (check.paired && check.margin) {
        check.p_value =
            std::min({check.paired->p_value() * tests, better_p_value, check.collapse_p_value});
        if (const Figure smallest = check.paired->smallest_drop(interval_tail / tests))
            check.smallest_drop = std::max(*smallest, *check.margin);
    }
    std::tie(check.verdict, check.reason) = ruling_on(check);
}

/// Any one check can fail the gate, so their p-values are corrected: by swaps or by Bonferroni,
/// whichever costs less, since a handful of sites has too few swaps to show anything. The guards
/// get half the chance of a false failure, so that their number takes no power from the rest.
inline void judge(std::span<std::vector<MeasuredCheck>> of_candidates, const Resampling& plan,
                  unsigned threads) {
    std::array<std::vector<MeasuredCheck*>, 2> families;
    std::array<std::vector<const PairedDifference*>, 2> rivals;
    for (std::vector<MeasuredCheck>& checks : of_candidates) {
        for (MeasuredCheck& check : checks) {
            families[check.guard ? 1 : 0].push_back(&check);
            if (check.could_fail()) rivals[check.guard ? 1 : 0].push_back(&*check.paired);
        }
    }
    const double shares = rivals[0].empty() || rivals[1].empty() ? 1 : 2;
    for (std::size_t family = 0; family < 2; ++family) {
        const std::vector<double> worst = worst_swapped_drops(rivals[family], plan, threads);
        for (MeasuredCheck* check : families[family]) {
            judge(*check, shares * std::max<double>(size_of(rivals[family]), 1),
                  check->could_fail() ? shares * swapped_p_value(*check->paired, worst) : 1);
        }
    }
}

/// Lets the guards of one candidate that have no evidence against them stand aside. If it has only
/// guards, a pass must rest on those, and only the ones under `min_truths` do.
inline void waive(std::span<MeasuredCheck> checks, double min_truths) {
    constexpr double suggestive = 0.2;
    const auto decides = [](const GateCheck& check) { return !check.guard && check.margin; };
    const bool only_guards = std::ranges::none_of(checks, decides);
    const auto waivable = [&](const MeasuredCheck& check) {
        if (!check.guard || check.verdict != Verdict::inconclusive) return false;
        const bool drops = check.drops_past(check.margin.value_or(0));
        if (only_guards)
            return check.paired && !drops && static_cast<double>(check.truths) < min_truths;
        const bool shown =
            check.collapse_p_value <= suggestive ||
            (check.interval && check.drop_bounds().first > 0 && check.p_value <= suggestive);
        return !(drops && shown);
    };
    if (std::ranges::all_of(checks, waivable)) return;
    for (MeasuredCheck& check : checks) check.waived = waivable(check);
}

}  // namespace detail

}  // namespace detmetrics
