// From tables to a result: prepare, pair, match, accumulate.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "detmetrics/geometry/wasserstein.hpp"
#include "detmetrics/metrics/misreadings.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/prepare/prepare.hpp"
#include "detmetrics/protocols/summaries.hpp"
#include "detmetrics/protocols/warnings.hpp"
#include "detmetrics/result.hpp"

#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics {

namespace detail {

/// Has the boxes compared by normalised Wasserstein distance.
inline void use_wasserstein(Dataset& data, double scale) {
    if (!data.in_pixels) {
        throw Error("nwd needs the images' sizes. Pass --images with the folder of pictures");
    }
    for (Objects* objects : {&data.truths, &data.detections}) {
        for (Index row = 0; row < objects->size(); ++row) {
            objects->outline.set(row, outline_of(TinyBox{objects->box[row], scale}));
        }
    }
}

/// Throws Error if these objects cannot be matched by these rules.
inline void require_matchable(const Dataset& data, const Rules& rules) {
    if (rules.measure == Measure::iou && (data.truths.points || data.detections.points)) {
        throw Error("the ", data.truths.points ? "truths" : "detections",
                    " are points, which have no IoU. Match them with --distance PX or --inside");
    }
    if (rules.measure == Measure::inside && data.truths.points && data.detections.points) {
        throw Error("--inside needs boxes on one side, but both are points. Use --distance PX");
    }
    const ShapeKind shape = data.shape();
    if (!data.is_sound() && shape != ShapeKind::box && shape != ShapeKind::custom &&
        rules.protocol.overlap != Overlap::exact) {
        throw Error("the ", rules.protocol.name, " protocol is for boxes. Use default or coco");
    }
    if (!data.in_pixels &&
        (rules.measure == Measure::distance || rules.protocol.overlap == Overlap::whole_pixels)) {
        throw Error(rules.measure == Measure::distance ? "distances" : "the VOC protocols",
                    " need the images' sizes, but the labels are normalised. Pass --images with "
                    "the folder of pictures");
    }
}

/// The timeline of all recordings, and of each stratum that is made of whole ones.
inline Timeline timeline_of(const Matcher& matcher, const Matches& matches,
                            const Options& options) {
    const RecordingSums sums(matcher, matches, options.sound.timeline);
    Timeline timeline = sums.of(every_row(matcher.data().images.size()));
    for (const std::string& by : options.by) {
        const Strata strata(matcher, by, options.size_edges);
        if (strata.scopes() > 1 || timeline.strata.find(by) != nullptr) continue;
        auto& figures = timeline.strata.emplace_back(by, Named<TimelineFigures>()).second;
        for (Index set = 0; set < strata.image_sets(); ++set)
            figures.emplace_back(strata.name(set, 0), sums.of(strata.images(set)));
    }
    return timeline;
}

/// Scores a dataset that has been through `prepare`.
inline Result score(Dataset data, const Options& options) {
    Rules rules = rules_of(options);
    if (options.nwd) use_wasserstein(data, *options.nwd);
    require_matchable(data, rules);
    if (rules.protocol.cap != none && data.shape() == ShapeKind::keypoints)
        rules.protocol.cap = coco_keypoint_cap;

    Result result;
    result.settings = options;
    result.evaluation = std::make_shared<Evaluation>(std::move(data), std::move(rules), options);
    const Matcher& matcher = result.evaluation->matcher();
    const Matches& matches = result.evaluation->matches();
    const std::span<const Outcome> outcomes = result.evaluation->outcomes();

    const Tally counts = tally(matcher, matches, every_row(result.data().images.size()));
    static_cast<Breakdown&>(result) =
        summarise(matcher, counts, matcher.ranking(), outcomes, true, matcher.threads());
    result.score = matches.score;
    result.class_scores = result.evaluation->point().own;
    result.confusion = confusion_matrix(matcher, matches, counts);
    for (const std::string& by : options.by) {
        if (result.strata.find(by) != nullptr) continue;
        result.strata.emplace_back(by, summarise_strata(matcher, matches, outcomes,
                                                        Strata(matcher, by, options.size_edges)));
    }
    if (result.data().is_sound() && result.data().unit.empty())
        result.timeline = timeline_of(matcher, matches, options);
    if (options.protocol.summary == ToolSummary::coco)
        result.coco = coco_figures(matcher, outcomes, result.overall);
    if (options.protocol.summary == ToolSummary::ultralytics && result.data().detections.scored())
        result.ultralytics = ultralytics_figures(matcher, outcomes, result);
    for (const auto& warnings :
         {result.data().warnings, protocol_warnings(matcher, matches, outcomes),
          misreading_warnings(matcher, result.overall)}) {
        result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
    }
    return result;
}

/// Prepares and scores a dataset whose classes have their final names, as a join gives them.
inline Result evaluate_joined(Dataset data, Options options) {
    require_applicable(options, data.is_sound());
    options.presence = presence_unit(data, options);
    return score(prepare(std::move(data), options), options);
}

}  // namespace detail

/// Scores a dataset. Pass it with std::move to save the copy.
inline Result evaluate(Dataset data, const Options& options = {}) {
    detail::rules_of(options);
    detail::map_classes(data, options.map);
    return detail::evaluate_joined(std::move(data), options);
}

}  // namespace detmetrics
