// The thresholds in force: one for all detections, and those that classes have of their own.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/metrics/score_rule.hpp"

namespace detmetrics {

using ClassScores = std::map<std::string, double, std::less<>>;

namespace detail {

struct OperatingPoint {
    Figure score{};
    ClassScores own{};

    /// The threshold of each class, or nothing if all have the same.
    [[nodiscard]] std::vector<double> by_label(const Dictionary& classes) const {
        std::vector<double> scores;
        for (Index label = 0; !own.empty() && label < classes.size(); ++label) {
            const auto found = own.find(classes[label]);
            scores.push_back(found == own.end() ? score.value_or(-HUGE_VAL) : found->second);
        }
        return scores;
    }
};

/// Those of the `stated` thresholds whose classes are here. A list may be for more classes than
/// occur, so a name is refused only if none fits, or if it is a slip for a class that lacks one.
inline ClassScores known_scores(ClassScores stated, const Dictionary& classes) {
    const bool typed = stated.size() <= classes.size() && stated.size() < 10;
    std::vector<std::string> lacking = classes.names();
    std::erase_if(lacking, [&](const std::string& name) { return stated.contains(name); });
    std::erase_if(stated, [&](const auto& entry) {
        if (classes.find(entry.first) != none) return false;
        const auto slip = [&](const std::string& name) {
            return spelt_alike(name, entry.first) ||
                   (typed && edit_distance(name, entry.first) <= 2);
        };
        if (lacking.size() == classes.size() || std::ranges::any_of(lacking, slip))
            throw unknown("class with a threshold", entry.first, lacking);
        return true;
    });
    return stated;
}

/// `choose(rule, label, truths)` applies a rule to a class, or with `none` to all together. With
/// `per_class`, a class for which it gives nothing takes the threshold of all together.
template <class Choose>
OperatingPoint operating_point(const Dataset& data, const Protocol& protocol,
                               std::optional<ScoreRule> rule, const ClassScores& stated,
                               bool per_class, const Choose& choose) {
    if (per_class && !rule) rule = ScoreRule(ScoreRule::Goal::best, 1);
    if ((rule || !stated.empty()) && !data.detections.scored())
        throw Error("the detections have no scores to put a threshold on");
    OperatingPoint point{.own = known_scores(stated, data.classes)};
    if (!rule) return point;
    if (rule->goal == ScoreRule::Goal::fixed) {
        if (per_class)
            throw Error("per_class needs a rule such as best or precision=0.9, not one score");
        point.score = rule->value;
        return point;
    }
    const std::vector<std::int64_t> truths = counted_truths(data, protocol);
    point.score = choose(*rule, none, truths.back());
    for (Index label = 0; per_class && label < data.classes.size(); ++label) {
        if (point.own.contains(data.classes[label])) continue;
        if (const Figure score = choose(*rule, label, truths[label]))
            point.own.emplace(data.classes[label], *score);
    }
    return point;
}

}  // namespace detail

}  // namespace detmetrics
