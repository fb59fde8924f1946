// The units of presence that are made of whole images: a sequence, or all that share conditions.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/strata/axis.hpp"

namespace detmetrics::detail {

/// The first of `names` that is a condition, or nothing.
inline std::string_view first_condition(const Images& images,
                                        std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (images.conditions.named(name) != nullptr) return name;
    }
    return {};
}

inline std::string_view camera_condition(const Images& images) {
    return first_condition(images, {"deploymentID", "deployment", "camera", "cameraID", "location",
                                    "station", "site"});
}

/// The name of each image's sequence. Cameras may number theirs alike, and an image that is in none
/// is one by itself.
inline std::vector<std::string> sequence_names(const Images& images) {
    const std::string_view condition =
        first_condition(images, {"sequence", "seq_id", "eventID", "sequence_id", "video"});
    if (condition.empty()) {
        throw Error(
            "the truth names no sequences. Give a condition seq_id or eventID, or a sequence gap "
            "in seconds");
    }
    const Factor& sequences = *images.conditions.named(condition);
    const Factor* const cameras = images.conditions.named(camera_condition(images));
    std::vector<std::string> names(images.size());
    for (Index image = 0; image < images.size(); ++image) {
        const std::string_view camera = cameras == nullptr ? "" : (*cameras)[image];
        names[image] = sequences[image].empty()
                           ? images.name(image)
                           : concat(camera, camera.empty() ? "" : ":", sequences[image]);
    }
    return names;
}

/// Such as "north:2026-05-10" for the unit "site:date".
inline std::vector<std::string> level_names(const Images& images, std::string_view unit) {
    std::vector<std::string> names(images.size());
    for (const std::string& condition : split(unit, ':')) {
        if (!has_condition(images, condition)) {
            std::vector<std::string> known = condition_names(images);
            known.insert(known.begin(), {"image", "sequence", "window", "recording"});
            throw unknown("unit of presence", condition, known);
        }
        const Axis axis = condition_axis(images, condition);
        for (Index image = 0; image < images.size(); ++image) {
            if (axis.images[image] == none)
                throw Error(images.name(image), " has no ", condition,
                            ", so it is in no unit of presence");
            names[image] +=
                concat(names[image].empty() ? "" : ":", axis.levels[axis.images[image]]);
        }
    }
    return names;
}

/// Replaces the images by their units, and moves the objects there. A unit has the conditions on
/// which its images agree, or if it is a sequence those of its first. It failed if any image did.
inline void group_images(Dataset& data, std::string_view unit) {
    const Images& images = data.images;
    const bool sequences = unit == "sequence";
    const std::vector<std::string> names =
        sequences ? sequence_names(images) : level_names(images, unit);
    Images units;
    std::vector<Index> unit_of(images.size());
    std::vector<Index> first_image;
    for (Index image = 0; image < images.size(); ++image) {
        unit_of[image] = units.ids.intern(names[image]);
        if (unit_of[image] == first_image.size()) first_image.push_back(image);
        if (images.state[image] == ImageState::failed)
            units.state.set(unit_of[image], ImageState::failed);
    }
    Factors conditions = images.conditions;
    if (conditions.named("folder") == nullptr) conditions["folder"] = folders_of(images);
    for (const auto& [name, factor] : conditions) {
        Factor& own = units.conditions[name];
        for (Index row = 0; row < units.size(); ++row) own.set(row, factor[first_image[row]]);
        for (Index image = 0; !sequences && image < images.size(); ++image) {
            if (factor.codes[image] != factor.codes[first_image[unit_of[image]]])
                own.set(unit_of[image], "");
        }
    }
    data.images = std::move(units);
    for (Objects* objects : {&data.truths, &data.detections}) {
        for (Index& image : objects->image) image = unit_of[image];
    }
}

}  // namespace detmetrics::detail
