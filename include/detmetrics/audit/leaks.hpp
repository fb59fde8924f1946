// What two splits share. A model that has seen a test image, or its site, scores too well on it.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/audit/findings.hpp"
#include "detmetrics/core/tables.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics::detail {

/// Without its extension, and without the ".rf.HASH" that Roboflow gives each augmented copy.
inline std::string_view picture_key(std::string_view name) {
    const std::size_t dot = std::min(name.find(".rf."), name.find_last_of("./"));
    return dot == not_found || name[dot] == '/' ? name : name.substr(0, dot);
}

inline std::vector<std::vector<Box>> boxes_by_image(const Dataset& data) {
    std::vector<std::vector<Box>> boxes(data.images.size());
    for (Index row = 0; row < data.truths.size(); ++row)
        boxes[data.truths.image[row]].push_back(data.truths.box[row]);
    for (auto& own : boxes) std::ranges::sort(own);
    return boxes;
}

/// Each image's level of a condition, or an empty name. All are empty if there is no condition.
inline std::vector<std::string> groups_of(const Images& images, std::string_view condition) {
    std::vector<std::string> groups(images.size());
    if (condition.empty()) return groups;
    const Axis axis = condition_axis(images, condition, "condition to group by");
    for (Index image = 0; image < images.size(); ++image) {
        if (axis.images[image] != none) groups[image] = axis.levels[axis.images[image]];
    }
    return groups;
}

inline std::vector<Finding> leak_findings(const Dataset& data, const Dataset& other,
                                          std::string_view group_by) {
    Finding named{"leaked_image", "images whose name is in the other split too"};
    Finding renamed{"leaked_labels", "images whose boxes are those of an image in the other split"};
    Finding grouped{"leaked_group", concat("values of ", group_by, " that are in both splits")};
    Dictionary names;
    Dictionary groups;
    std::map<std::vector<Box>, Index> labelled;
    const auto other_boxes = boxes_by_image(other);
    for (Index image = 0; image < other.images.size(); ++image) {
        names.intern(picture_key(other.images.name(image)));
        if (!other_boxes[image].empty()) labelled.try_emplace(other_boxes[image], image);
    }
    for (const std::string& group : groups_of(other.images, group_by)) groups.intern(group);
    const std::vector<std::string> own_groups = groups_of(data.images, group_by);
    const auto boxes = boxes_by_image(data);
    std::map<std::string_view, std::size_t> shared;
    for (Index image = 0; image < data.images.size(); ++image) {
        const std::string& name = data.images.name(image);
        if (names.find(picture_key(name)) != none) {
            named.add(name);
        } else if (const auto twin = labelled.find(boxes[image]); twin != labelled.end()) {
            renamed.add(name, " and ", other.images.name(twin->second));
        }
        const std::string_view group = own_groups[image];
        if (!group.empty() && groups.find(group) != none) ++shared[group];
    }
    for (const auto& [group, images] : shared) grouped.add(group, ": ", counted(images, "image"));
    return {named, renamed, grouped};
}

}  // namespace detmetrics::detail
