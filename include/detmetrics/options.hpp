// How to score. The fields mirror the options of `detmetrics evaluate`.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/match/criterion.hpp"
#include "detmetrics/match/protocol.hpp"
#include "detmetrics/metrics/score_rule.hpp"
#include "detmetrics/prepare/selection.hpp"
#include "detmetrics/sound_options.hpp"
#include "detmetrics/strata/size.hpp"

namespace detmetrics {

struct Options {
    /// Give at most one of these three. With none, boxes match at IoU 0.5.
    std::optional<double> iou{};
    std::optional<double> distance{};  ///< Between centres, in pixels.
    bool inside = false;  ///< A point, or a detection's centre, lies in the other's box.

    /// Puts the normalised Wasserstein distance, at this scale in pixels, in the place of IoU.
    std::optional<double> nwd{};

    std::optional<Matching> matching{};  ///< By default greedy for IoU, and otherwise optimal.
    std::optional<ScoreRule> score{};    ///< By default the counts use every detection.
    Protocol protocol{};

    std::vector<std::string> by{};  ///< "size", "crowding", a condition, an attribute, or "a:b".
    SizeEdges size_edges{};
    std::vector<std::string> where{};  ///< Filters on images: "lighting=dusk,dawn", "site!=north".

    ClassMap map{};
    std::vector<std::string> ignore_classes{};  ///< Their truths mark regions to ignore.
    std::int64_t min_count = 0;                 ///< Classes with fewer truths are left out.
    bool class_agnostic = false;

    SoundOptions sound{};

    unsigned threads = 0;  ///< 0 uses every core. It never changes a result.
};

namespace detail {

/// The rules of matching that `options` ask for. Throws Error if they are out of range or at odds.
inline Rules rules_of(const Options& options) {
    const int criteria =
        (options.iou ? 1 : 0) + (options.distance ? 1 : 0) + (options.inside ? 1 : 0);
    if (criteria > 1) throw Error("give only one of iou, distance and inside");
    options.sound.validate();
    Rules rules{.protocol = options.protocol};
    if (options.distance || options.inside) {
        const double radius = options.distance.value_or(0);
        if (!std::isfinite(radius) || radius < 0)
            throw Error("the distance must be 0 or more, not ", radius);
        rules.measure = options.inside ? Measure::inside : Measure::distance;
        rules.thresholds = {radius};
    } else {
        const double iou = options.iou.value_or(0.5);
        if (std::isnan(iou) || iou <= 0 || iou > 1)
            throw Error("the IoU must be above 0 and at most 1, not ", iou);
        rules.thresholds = {
            rules.protocol.overlap == Overlap::single_precision ? static_cast<float>(iou) : iou};
        rules.thresholds.insert(rules.thresholds.end(), rules.protocol.thresholds.begin(),
                                rules.protocol.thresholds.end());
    }
    const bool by_iou = rules.measure == Measure::iou;
    if (options.nwd && !(by_iou && std::isfinite(*options.nwd) && *options.nwd > 0)) {
        throw Error("nwd takes a scale above 0, in pixels, and goes with iou as its threshold");
    }
    rules.matching = options.matching.value_or(by_iou ? Matching::greedy : Matching::optimal);
    if (rules.protocol.name != protocols::standard.name &&
        (!by_iou || rules.matching != Matching::greedy)) {
        throw Error("the ", rules.protocol.name, " protocol matches greedily by IoU. ",
                    "For distances or optimal matching, use the default protocol");
    }
    return rules;
}

}  // namespace detail

}  // namespace detmetrics
