// The objects on which two models differ at their operating points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "detmetrics/result.hpp"

namespace detmetrics {

struct ImageChanges {
    Index image = 0;
    std::vector<Index> missed{};        ///< Rows of the truths that only the baseline found.
    std::vector<Index> false_alarms{};  ///< Rows of the candidate's detections.

    [[nodiscard]] std::size_t size() const { return missed.size() + false_alarms.size(); }
};

struct Changes {
    std::int64_t newly_missed = 0;
    std::int64_t newly_found = 0;
    std::int64_t new_false_alarms = 0;
    std::int64_t gone_false_alarms = 0;
    std::vector<ImageChanges> images{};  ///< Those with a new miss or false alarm, the most first.
};

namespace detail {

/// For each of the candidate's detections, whether it is a false alarm that the baseline did not
/// also raise. The bounds of the two models' false alarms are matched as detections are to truths.
inline std::vector<bool> new_false_alarms(const Evaluation& baseline, const Evaluation& candidate) {
    Dataset alarms{.images = {.ids = baseline.matcher().data().images.ids}};
    const auto gather = [&](const Evaluation& model, Objects& objects) {
        const Dataset& data = model.matcher().data();
        std::vector<Index> labels;
        labels.reserve(data.classes.size());
        for (const std::string& name : data.classes.names())
            labels.push_back(alarms.classes.intern(name));
        objects.points = data.detections.points;
        for (Index row = 0; row < data.detections.size(); ++row) {
            if (model.matches().fate[row] != Fate::false_alarm) continue;
            objects.add(data.detections.image[row], labels[data.detections.label[row]],
                        data.detections.box[row]);
        }
    };
    gather(baseline, alarms.truths);
    gather(candidate, alarms.detections);

    const Rules& rules = candidate.matcher().rules();
    const Matches repeats =
        Matcher(std::move(alarms), {.measure = rules.measure, .thresholds = {rules.thresholds[0]}},
                candidate.matcher().threads())
            .matches({});
    std::vector<bool> result;
    result.reserve(candidate.matches().fate.size());
    for (Index alarm = 0; const Fate fate : candidate.matches().fate)
        result.push_back(fate == Fate::false_alarm && repeats.fate[alarm++] != Fate::hit);
    return result;
}

inline Changes changes_between(const Evaluation& baseline, const Evaluation& candidate) {
    const Images& images = candidate.matcher().data().images;
    const std::vector<bool> is_new = new_false_alarms(baseline, candidate);
    Changes changes;
    for (Index image = 0; image < images.size(); ++image) {
        ImageChanges here{.image = image};
        for (const Index truth : candidate.matcher().truths_on(image)) {
            const bool before = baseline.matches().hit_by[truth] != none;
            const bool after = candidate.matches().hit_by[truth] != none;
            if (before && !after) here.missed.push_back(truth);
            if (after && !before) ++changes.newly_found;
        }
        for (const Index detection : candidate.matcher().detections_on(image)) {
            if (is_new[detection]) here.false_alarms.push_back(detection);
        }
        changes.newly_missed += std::ssize(here.missed);
        changes.new_false_alarms += std::ssize(here.false_alarms);
        if (here.size() > 0) changes.images.push_back(std::move(here));
    }
    const auto alarms = [](const Evaluation& model) {
        return std::ranges::count(model.matches().fate, Fate::false_alarm);
    };
    changes.gone_false_alarms = alarms(baseline) - (alarms(candidate) - changes.new_false_alarms);
    std::ranges::stable_sort(changes.images, [&](const ImageChanges& a, const ImageChanges& b) {
        if (a.size() != b.size()) return a.size() > b.size();
        return images.name(a.image) < images.name(b.image);
    });
    return changes;
}

}  // namespace detail

}  // namespace detmetrics
