// Every hit, miss, false alarm and ignored detection at the operating point, image by image.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/point.hpp"
#include "detmetrics/match/criterion.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics {

enum class Event : std::uint8_t { hit, miss, false_alarm, ignored };

namespace detail {

inline constexpr std::array<std::string_view, 4> event_names{"tp", "fn", "fp", "ignored"};

}  // namespace detail

/// A truth that was given the wrong class has two rows, a miss and a false alarm, and each of them
/// names both the truth and the detection.
struct MatchRow {
    Index image = 0;
    Event event = Event::hit;
    Index truth = detail::none;      ///< A row of the dataset's truths.
    Index detection = detail::none;  ///< A row of its detections.
    Figure iou{};                    ///< When matching by IoU.
    Figure distance{};               ///< Between the centres, in pixels.
};

namespace detail {

inline std::vector<MatchRow> match_table(const Matcher& matcher, const Matches& matches) {
    const Dataset& data = matcher.data();
    const Criterion criterion(data, matcher.rules());
    std::vector<MatchRow> table;
    const auto add = [&](Index image, Event event, Index truth, Index detection) {
        MatchRow& row = table.emplace_back(MatchRow{image, event, truth, detection});
        if (truth == none || detection == none) return;
        if (matcher.rules().measure == Measure::iou)
            row.iou = criterion.compare(detection, truth).similarity;
        if (!data.in_pixels) return;
        row.distance = std::sqrt(squared_distance(data.truths.box[truth].centre(),
                                                  data.detections.box[detection].centre()));
    };
    std::vector<Index> misnames(data.detections.size(), none);
    for (Index image = 0; image < data.images.size(); ++image) {
        for (const Index truth : matcher.truths_on(image)) {
            const Index hit = matches.hit_by[truth];
            const Index misnamer = matches.misnamed_by[truth];
            if (misnamer != none) misnames[misnamer] = truth;
            if (hit != none) {
                add(image, Event::hit, truth, hit);
            } else if (matcher.counted(truth)) {
                add(image, Event::miss, truth, misnamer);
            }
        }
        for (const Index detection : matcher.detections_on(image)) {
            const Fate fate = matches.fate[detection];
            if (fate == Fate::false_alarm)
                add(image, Event::false_alarm, misnames[detection], detection);
            if (fate == Fate::ignored) add(image, Event::ignored, none, detection);
        }
    }
    return table;
}

}  // namespace detail

}  // namespace detmetrics
