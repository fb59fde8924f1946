// From tables to a result: select, pair, match, accumulate.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "detmetrics/geometry/wasserstein.hpp"
#include "detmetrics/metrics/misreadings.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/prepare/selection.hpp"
#include "detmetrics/protocols/summaries.hpp"
#include "detmetrics/protocols/warnings.hpp"
#include "detmetrics/result.hpp"
#include "detmetrics/sound.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics {

namespace detail {

/// Narrows `data` to the images and classes that `options` ask for.
inline void select(Dataset& data, const Options& options) {
    for (const std::string& filter : options.where) filter_images(data, filter);
    drop_unscorable_images(data);
    if (!options.map.empty()) map_classes(data, options.map);
    for (const std::string& name : options.ignore_classes) ignore_class(data, name);
    if (options.min_count > 0) drop_rare_classes(data, options.protocol, options.min_count);
    if (options.class_agnostic) rename_classes(data, [](Index /*label*/) { return "object"; });
}

/// Has the boxes compared by normalised Wasserstein distance.
inline void use_wasserstein(Dataset& data, double scale) {
    if (data.is_sound()) throw Error("nwd is for boxes in pictures");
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
    if (measure_of(data) != "IoU" && rules.protocol.overlap != Overlap::exact) {
        throw Error("the ", rules.protocol.name, " protocol is for boxes. Use default or coco");
    }
    if (!data.in_pixels &&
        (rules.measure == Measure::distance || rules.protocol.overlap == Overlap::whole_pixels)) {
        throw Error(rules.measure == Measure::distance ? "distances" : "the VOC protocols",
                    " need the images' sizes, but the labels are normalised. Pass --images with "
                    "the folder of pictures");
    }
}

}  // namespace detail

/// Scores a dataset. Pass it with std::move to save the copy.
inline Result evaluate(Dataset data, const Options& options = {}) {
    detail::Rules rules = detail::rules_of(options);
    Result result;
    std::optional<ScoreRule> score = options.score;
    if (data.is_sound()) {
        result.sounds_as_given = std::make_shared<const Dataset>(data);
        result.song_sweep = detail::prepare_sound(data, options, score, detail::select);
    }
    detail::select(data, options);
    if (options.nwd) detail::use_wasserstein(data, *options.nwd);
    detail::require_matchable(data, rules);
    if (rules.protocol.cap != detail::none && detail::measure_of(data) == Keypoints::measure) {
        rules.protocol.cap = detail::coco_keypoint_cap;
    }

    result.settings = options;
    result.evaluation = std::make_shared<detail::Evaluation>(std::move(data), std::move(rules),
                                                             score, options.threads);
    const detail::Matcher& matcher = result.evaluation->matcher();
    const detail::Matches& matches = result.evaluation->matches();
    const std::span<const detail::Outcome> outcomes = result.evaluation->outcomes();

    const detail::Tally counts =
        detail::tally(matcher, matches, detail::every_row(result.data().images.size()));
    static_cast<Breakdown&>(result) =
        detail::summarise(matcher, counts, matcher.ranking(), outcomes, true, matcher.threads());
    result.score = matches.score;
    result.confusion = detail::confusion_matrix(matcher, matches, counts);
    for (const std::string& by : options.by) {
        if (result.strata.find(by) != nullptr) continue;
        result.strata.emplace_back(
            by, detail::summarise_strata(matcher, matches, outcomes,
                                         detail::Strata(matcher, by, options.size_edges)));
    }

    if (result.data().is_sound()) detail::finish_sound(result);
    if (options.protocol.name == protocols::coco.name) {
        result.coco = detail::coco_figures(matcher, outcomes, result.overall);
    }
    if (options.protocol.name == protocols::ultralytics.name && result.data().detections.scored()) {
        result.ultralytics = detail::ultralytics_figures(matcher, outcomes, result);
    }
    for (const auto& warnings :
         {result.data().warnings, detail::protocol_warnings(matcher, matches, outcomes),
          detail::misreading_warnings(matcher, result.overall)}) {
        result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
    }
    return result;
}

}  // namespace detmetrics
