// Applies score rules to a labelled set. With a confidence, a goal of precision or recall is one
// for new images like these, and the objects of a site, a sequence or an image count as related.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/decisions/guarantee.hpp"
#include "detmetrics/metrics/operating_point.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/stats/sampling.hpp"

namespace detmetrics::detail {

class Certifier {
public:
    /// Where songs are merged anew at each threshold, only the truths of `matcher` are used.
    Certifier(const Matcher& matcher, std::span<const Outcome> outcomes, const Options& options)
        : matcher_(matcher),
          outcomes_(outcomes),
          confidence_(options.confidence.value_or(0)),
          sampling_(sampling_of(matcher, {.group_by = options.group_by})),
          truths_(group_rows(matcher.data().truths.label, matcher.data().classes.size())),
          blocks_(sampling_.blocks.of_detections(matcher)) {}

    /// As `choose_score`. When `lenient`, a class whose precision is not shown gets infinity.
    [[nodiscard]] Figure choose(const ScoreRule& rule, Index label, std::span<const Step> steps,
                                std::int64_t truths, bool lenient) const {
        const bool of_recall = rule.goal == ScoreRule::Goal::recall;
        if (lenient && !of_recall && steps.empty()) return HUGE_VAL;
        const Figure plain = choose_score(rule, steps, truths, 1, lenient);
        if (!plain) return plain;
        // Where the goal is just met, there are errors enough to show how they cluster.
        const std::vector<Trials> own = groups(label, *plain, of_recall);
        const bool named = !sampling_.group_by.empty();
        const double effect = named ? worst_effect(own) : design_effect(own, confidence_);
        const Certificate found =
            of_recall ? recall(rule, steps, truths, effect) : precision(rule, steps, effect);
        if (found.score || (lenient && !of_recall)) return found.score.value_or(HUGE_VAL);
        throw Error("no score threshold gives ", rule.text(), " with confidence ", confidence_,
                    label == none ? "" : concat(" for ", matcher_.data().classes[label]), " on ",
                    sampling_.description, ". ",
                    std::isinf(found.growth)
                        ? "More labels would not show it either"
                        : concat("That would take about ", std::ceil(10 * found.growth) / 10,
                                 " times as many"),
                    named ? ". For new images of these same groups, group by image" : "");
    }

private:
    [[nodiscard]] Certificate recall(const ScoreRule& rule, std::span<const Step> steps,
                                     std::int64_t truths, double effect) const {
        const auto all = static_cast<double>(truths);
        const std::int64_t most = std::ranges::max(steps, {}, &Step::tp).tp;
        const std::int64_t needed = hits_needed(truths, effect, rule.value, confidence_);
        if (needed > most) {
            const Trials best = Trials{all, static_cast<double>(most)}.times(1 / effect);
            return {.growth = best.growth_needed(rule.value, 1 - confidence_)};
        }
        const ScoreRule stricter(rule.goal, (static_cast<double>(needed) - 0.5) / all);
        return {choose_score(stricter, steps, truths, 1)};
    }

    [[nodiscard]] Certificate precision(const ScoreRule& rule, std::span<const Step> steps,
                                        double effect) const {
        std::vector<Step> rising(steps.begin(), steps.end());
        std::ranges::sort(rising, {}, &Step::score);
        const std::vector<double> grid = score_grid(rising.front().score, rising.back().score);
        std::vector<Trials> above(grid.size());
        for (Index i = 0; i < grid.size(); ++i) {
            const auto step = std::ranges::lower_bound(rising, grid[i], {}, &Step::score);
            if (step == rising.end()) break;
            above[i] = {static_cast<double>(step->tp + step->fp) / effect,
                        static_cast<double>(step->tp) / effect};
        }
        return certify_precision(grid, above, rising.front().score, rule.value, confidence_);
    }

    /// The truths, or else the detections, of each group, and how many are hits at `score`.
    [[nodiscard]] std::vector<Trials> groups(Index label, double score, bool of_recall) const {
        const Dataset& data = matcher_.data();
        const bool remade = !data.remade_curves.empty();
        std::vector<Trials> groups(sampling_.units.size());
        const auto in = [&](Index block) -> Trials& {
            return groups[sampling_.units.of_block[block]];
        };
        for (const Index row : label == none ? std::span(truths_.items) : truths_[label]) {
            if ((of_recall || remade) && matcher_.counted(row))
                ++in(sampling_.blocks.of_truth(row)).cases;
        }
        if (remade) return groups;  // With no hits on record, the worst is assumed.
        const Ranking& ranking = matcher_.ranking();
        for (const Index row :
             label == none ? std::span(ranking.pooled) : ranking.by_class[label]) {
            if (data.detections.score[row] < score) break;
            const auto [hit, false_alarm] = outcomes_[row];
            if ((hit & in_force) != 0) ++in(blocks_[row]).right;
            if (!of_recall && ((hit | false_alarm) & in_force) != 0) ++in(blocks_[row]).cases;
        }
        return groups;
    }

    const Matcher& matcher_;
    std::span<const Outcome> outcomes_;
    double confidence_;
    Sampling sampling_;
    Groups<> truths_;
    std::vector<Index> blocks_;  ///< Of each detection.
};

/// The thresholds that `options` ask for. `steps_of(label)` gives every step of a class's curve, or
/// with `none` of all together. `matched()` gives the matcher, and is called only for a confidence.
template <class StepsOf, class Matched>
OperatingPoint choose_point(const Dataset& data, const Options& options, const StepsOf& steps_of,
                            const Matched& matched, std::span<const Outcome> outcomes = {}) {
    std::optional<Certifier> certifier;
    const auto choose = [&](const ScoreRule& rule, Index label, std::int64_t truths) -> Figure {
        // Without truths nothing shows any precision.
        if (label != none && truths == 0)
            return options.confidence && rule.goal == ScoreRule::Goal::precision ? Figure(HUGE_VAL)
                                                                                 : Figure();
        if (!options.confidence)
            return choose_score(rule, steps_of(label), truths, data.images.size(),
                                options.per_class);
        if (!certifier) certifier.emplace(matched(), outcomes, options);
        return certifier->choose(rule, label, steps_of(label), truths, options.per_class);
    };
    return operating_point(data, options.protocol, options.score, options.class_score,
                           options.per_class, choose);
}

}  // namespace detmetrics::detail
