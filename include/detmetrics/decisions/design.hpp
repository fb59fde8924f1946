// How the labelled images of a survey were chosen, as far as the images themselves show it.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/stats/distributions.hpp"
#include "detmetrics/stats/sampling.hpp"

namespace detmetrics::detail {

struct Design {
    std::vector<bool> labelled{};
    /// Of each image, to be labelled. With 0, no labelled image stands for it.
    std::vector<double> chance{};
    std::vector<Index> group{};  ///< Of each image, if it is groups that were chosen.
    std::string assumption{};    ///< Empty if it is known how they were drawn.
    std::vector<std::string> warnings{};

    [[nodiscard]] double size() const {
        return static_cast<double>(std::ranges::count(labelled, true));
    }
};

/// A sample that chance gives more rarely than this is plainly not a random one.
inline constexpr double implausible = 1e-5;

/// Some of the images, and how many of them have labels or would be expected to.
struct Share {
    double images = 0;
    double labelled = 0;
    double expected = 0;
    double untouched = 1;  ///< The chance that none is labelled.

    void add(const Design& design, Index image) {
        if (design.chance[image] == 0) return;
        ++images;
        labelled += design.labelled[image] ? 1 : 0;
        expected += design.chance[image];
        untouched *= std::max(0.0, 1 - design.chance[image]);
    }

    /// A bound on the chance of a number so far from that expected, in a sample of `size`.
    [[nodiscard]] double p_value(double size) const {
        if (std::abs(labelled - expected) < 2) return 1;
        const double share = std::clamp(expected / size, 0.0, 1.0);
        return labelled > expected ? binomial_tail(labelled, size, share)
                                   : binomial_tail(size - labelled, size, 1 - share);
    }
};

/// How the labels are spread over the levels of a condition.
struct LabelSpread {
    std::vector<Share> levels{};
    Index occupied = 0;  ///< The levels that have images.
    Index touched = 0;   ///< Those that have labels.
    double p_value = 1;  ///< Of so uneven a spread.
};

inline LabelSpread spread_over(const std::vector<Index>& level_of, const Design& design) {
    LabelSpread spread{std::vector<Share>(std::ranges::max(level_of) + 1)};
    for (Index image = 0; image < level_of.size(); ++image)
        spread.levels[level_of[image]].add(design, image);
    const double size = design.size();
    Share repeats{.labelled = size, .expected = size};  // Labels that are not a level's first.
    double images = 0;
    bool whole = true;
    for (const Share& level : spread.levels) {
        if (level.images == 0) continue;
        ++spread.occupied;
        if (level.labelled > 0) ++spread.touched;
        images += level.images;
        whole = whole && (level.labelled == 0 || level.labelled == level.images);
        repeats.expected -= 1 - level.untouched;
        spread.p_value = std::min(spread.p_value, level.p_value(size));
    }
    spread.p_value *= spread.occupied;
    repeats.labelled -= spread.touched;
    if (repeats.labelled > repeats.expected)
        spread.p_value = std::min(spread.p_value, repeats.p_value(size));
    if (!whole || size < 2 * spread.touched) return spread;
    const auto log_ways = [](double all, double some) {
        using Eigen::numext::lgamma;
        return lgamma(all + 1) - lgamma(some + 1) - lgamma(all - some + 1);
    };
    spread.p_value = std::min(spread.p_value, std::exp(log_ways(spread.occupied, spread.touched) -
                                                       log_ways(images, size)));
    return spread;
}

/// Whether a condition is known beyond the labelled images.
inline bool covers_survey(const Images& images, const std::string& name, const Design& design) {
    const Axis axis = condition_axis(images, name);
    for (Index image = 0; image < images.size(); ++image) {
        if (!design.labelled[image] && axis.images[image] != none) return true;
    }
    return design.size() == images.size();
}

inline std::string not_random(std::string_view noun) {
    return concat("the labelled ", noun, "s are not a random sample of the survey: ");
}

/// Throws Error if the labelled images have far more or far fewer detections than the others.
inline void require_typical(const Design& design, std::span<const double> detected,
                            std::string_view noun) {
    std::vector<double> sorted(detected.begin(), detected.end());
    std::ranges::sort(sorted);
    for (const double most : {0.0, sorted[sorted.size() / 2], sorted[sorted.size() * 9 / 10]}) {
        Share over;
        for (Index image = 0; image < detected.size(); ++image) {
            if (detected[image] > most) over.add(design, image);
        }
        if (over.p_value(design.size()) > implausible) continue;
        throw Error(not_random(noun), over.labelled, " of the ", design.size(), " have ",
                    most == 0 ? "a detection" : concat("over ", most, " detections"),
                    ", where chance gives about ", std::round(over.expected),
                    ".\nThe truth must list the empty ", noun,
                    "s that were checked too. If `detmetrics sample` drew them, pass its list with "
                    "--sample. Otherwise draw them with it");
    }
}

/// Takes the labelled images for a random sample: of all, or within the levels of a condition that
/// have unequal shares of them, or of the groups in `group_by`. Throws Error if they plainly are
/// none of these. `shown` are the conditions that the totals are split by.
inline void infer_design(Design& design, const Dataset& data, std::span<const double> detected,
                         const std::string& group_by, const std::vector<std::string>& shown) {
    const std::string_view noun = data.image_noun();
    design.chance.assign(data.images.size(), design.size() / data.images.size());
    if (design.size() == data.images.size()) return;
    design.assumption = concat("the labelled ", noun, "s are a random sample of the survey");

    std::vector<std::string> names = shown;
    if (!group_by.empty()) names.insert(names.begin(), group_by);
    for (const auto words : {std::span<const std::string_view>(words_for_sites),
                             std::span<const std::string_view>(words_for_sequences)})
        std::ranges::move(conditions_called(data, words), std::back_inserter(names));
    names.emplace_back("folder");
    for (const std::string& name : names) {
        if (!covers_survey(data.images, name, design)) continue;
        const bool stated = name == group_by;
        std::vector<Index> level_of = groups_of(data, name, false);
        const LabelSpread spread = spread_over(level_of, design);
        if (spread.p_value > (stated ? 0.01 : implausible)) continue;
        const std::string fact =
            concat("they are in only ", spread.touched, " of the ", spread.occupied, " by ", name);
        if (spread.touched < spread.occupied) {
            if (stated && spread.touched > 1) {
                design.group = std::move(level_of);
                design.assumption =
                    concat("the ", counted(spread.touched, "group"), " by ", name,
                           " that have labels are a random sample of all ", spread.occupied);
                return;
            }
            const std::string advice =
                spread.touched > 1
                    ? concat("If those were chosen at random, pass --group-by ", name)
                    : "Label some in the others too";
            if (std::ranges::count(shown, name) == 0) {
                throw Error(not_random(noun), fact, ".\n", advice,
                            ". For the totals of those "
                            "alone, pass --by ",
                            name);
            }
            design.warnings.push_back(
                concat(not_random(noun), fact, ", so the whole has no total. ", advice));
        }
        for (Index image = 0; image < level_of.size(); ++image) {
            const Share& level = spread.levels[level_of[image]];
            if (level.expected > 0) design.chance[image] *= level.labelled / level.expected;
        }
        design.assumption =
            concat("the labelled ", noun, "s are a random sample within each ", name);
    }
    require_typical(design, detected, noun);
}

}  // namespace detmetrics::detail
