// Reduces both sides to "is this class in this unit". Afterwards a unit has at most one truth and
// one detection of each class, and they pair by identity in the one matcher.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/options.hpp"
#include "detmetrics/prepare/units.hpp"
#include "detmetrics/prepare/windows.hpp"

namespace detmetrics::detail {

/// The unit that `options` state, or the one that alone is right for these data. Empty for none.
inline std::string presence_unit(const Dataset& data, const Options& options) {
    std::string whole(data.image_noun());
    if (options.presence == "image" || (options.presence == "recording" && data.is_sound()))
        return whole;
    if (!options.presence.empty()) return options.presence;
    if (options.sound.window || options.protocol.birdnet_windows) return "window";
    if (data.truths.unplaced() || data.detections.unplaced()) {
        const bool shapes = options.iou || options.distance || options.inside || options.nwd ||
                            options.protocol.of_a_tool;
        if (!shapes) return whole;
        throw Error("the ", data.truths.unplaced() ? "truths" : "detections", " have no ",
                    data.is_sound() ? "times" : "boxes",
                    ", so only presence can be scored: leave out the iou, distance or protocol");
    }
    if (!data.is_sound() || options.iou || options.matching || options.protocol.of_a_tool ||
        data.detections.merge_gap)
        return {};
    // An option of songs or of the timeline shows that sounds are meant.
    const auto of_events = [](const Option& option) {
        return option.is(Option::of_sound) && option.name != "min_overlap";
    };
    if (option_texts(options, of_events) != option_texts(Options(), of_events)) return {};
    const bool windows = data.detections.windowed || data.truths.windowed ||
                         grid_of(data.detections, data.images.size());
    return windows ? "window" : "";
}

/// One row for each unit and class: the best detection, or the truth that asks the most.
/// `boxes` has each unit's, or is empty.
inline Objects one_for_each_class(const Objects& objects, const Dataset& data,
                                  std::span<const Box> boxes) {
    const auto role_of = [&](Index row) {
        const Role role = objects.role[row];
        return role == Role::ignore || role == Role::anything || role == Role::vague ? role
                                                                                     : Role::object;
    };
    // A score of 0 is that of a unit with no detection, unless the scores are logits.
    const bool scored = !objects.score.empty();
    const bool chances = scored && std::ranges::min(objects.score) >= 0;
    const Groups<> by_unit = group_rows(objects.image, data.images.size());
    Objects result;
    result.reserve(objects.size(), scored);
    std::vector<Index> row_of(data.classes.size() + 1, none);
    for (Index unit = 0; unit < by_unit.size(); ++unit) {
        const Index first = result.size();
        for (const Index row : by_unit[unit]) {
            if (chances && objects.score[row] == 0) continue;
            const Role role = role_of(row);
            Index& kept = row_of[role == Role::anything ? data.classes.size() : objects.label[row]];
            if (kept == none || kept < first) {
                kept =
                    result.add(unit, objects.label[row], boxes.empty() ? whole_image : boxes[unit],
                               scored ? Figure(objects.score[row]) : Figure());
                result.role.set(kept, role);
            } else {
                if (scored) result.score[kept] = std::max(result.score[kept], objects.score[row]);
                result.role.set(kept, std::min(role, result.role[kept]));
            }
        }
    }
    return result;
}

inline void reduce_to_presence(Dataset& data, const Options& options) {
    const std::string& unit = options.presence;
    std::vector<Box> boxes;
    if (unit == "window") {
        boxes = cut_into_windows(data, options);
    } else if (unit != data.image_noun()) {
        group_images(data, unit);
    }
    const bool named = unit == "window" || unit == "sequence" || unit == data.image_noun();
    data.unit = named ? unit : "unit";
    data.in_pixels = false;
    data.truths = one_for_each_class(data.truths, data, boxes);
    data.detections = one_for_each_class(data.detections, data, boxes);
    data.notes.push_back(
        concat("scored presence by ", unit, " in ", counted(data.images.size(), data.unit)));
}

}  // namespace detmetrics::detail
