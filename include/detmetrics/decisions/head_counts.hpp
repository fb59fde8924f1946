// How many animals each image holds, by the truth and by the detector. Nothing is matched.
#pragma once

#include <cmath>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/metrics/operating_point.hpp"
#include "detmetrics/options.hpp"

namespace detmetrics::detail {

/// How many animals each row stands for: its attribute "count", or else one.
inline std::vector<double> head_counts(const Objects& objects, const Images& images) {
    std::vector<double> counts(objects.size(), 1);
    const Factor* const stated = objects.attributes.named("count");
    for (Index row = 0; stated != nullptr && row < objects.size(); ++row) {
        const std::string_view text = (*stated)[row];
        if (text.empty()) continue;
        counts[row] = to_number(text).value_or(-1);
        if (!(counts[row] >= 0 && counts[row] < 1e12)) {
            throw Error("in ", images.name(objects.image[row]), ", the count '", text,
                        "' is not a number from 0 up");
        }
    }
    return counts;
}

/// Drops the detections under the thresholds that `options` state. A rule cannot be among them.
inline void drop_low_scores(Dataset& data, const Options& options) {
    const OperatingPoint point = operating_point(
        data, options.protocol, options.score, options.class_score, options.per_class,
        [](const ScoreRule& rule, Index /*label*/, std::int64_t /*truths*/) -> Figure {
            throw Error("the score rule ", rule.text(), " needs a truth. Give a number");
        });
    const std::vector<double> own = point.by_label(data.classes);
    if (!point.score && own.empty()) return;
    Objects& detections = data.detections;
    detections.keep_if([&](Index row) {
        return detections.score[row] >= (own.empty() ? *point.score : own[detections.label[row]]);
    });
}

/// The detector's count on each image.
inline std::vector<double> detected_by_image(const Dataset& data) {
    const std::vector<double> counts = head_counts(data.detections, data.images);
    std::vector<double> sums(data.images.size());
    for (Index row = 0; row < counts.size(); ++row) sums[data.detections.image[row]] += counts[row];
    return sums;
}

}  // namespace detmetrics::detail
