// Choosing what is scored: which images, and which classes under which names.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics::detail {

/// Keeps the images for which `wanted(image)` holds, with their objects. Returns how many it
/// dropped.
template <class Wanted>
Index keep_images(Dataset& data, const Wanted& wanted) {
    std::vector<Index> moved_to(data.images.size());
    Index kept = 0;
    for (Index image = 0; image < moved_to.size(); ++image)
        moved_to[image] = wanted(image) ? kept++ : none;
    if (kept == moved_to.size()) return 0;
    Images images;
    for (const auto& entry : data.images.conditions) images.conditions[entry.first];
    for (Index image = 0; image < moved_to.size(); ++image) {
        if (moved_to[image] != none) images.append(data.images, image, data.images.ids[image]);
    }
    data.images = std::move(images);
    for (Objects* objects : {&data.truths, &data.detections}) {
        for (Index& image : objects->image) image = moved_to[image];
        objects->keep_if([&](Index row) { return objects->image[row] != none; });
    }
    return size_of(moved_to) - kept;
}

/// Keeps the images that meet a filter such as "lighting=dusk,dawn" or "site!=north".
inline void filter_images(Dataset& data, std::string_view filter) {
    const std::size_t equals = filter.find('=');
    if (equals == not_found || equals == 0) {
        throw Error("cannot read the filter '", filter,
                    "'. Write it like lighting=dusk,dawn or site!=north");
    }
    const bool negated = filter[equals - 1] == '!';
    const std::string_view name = trimmed(filter.substr(0, negated ? equals - 1 : equals));
    const Axis axis = condition_axis(data.images, name);
    std::vector<bool> named(axis.levels.size());
    for (const std::string& value : split(filter.substr(equals + 1), ',')) {
        const auto level = std::ranges::find(axis.levels, value);
        if (level == axis.levels.end())
            throw unknown(concat("value of ", name), value, axis.levels);
        named[static_cast<std::size_t>(level - axis.levels.begin())] = true;
    }
    keep_images(data, [&](Index image) { return named[axis.level_of_image(image)] != negated; });
    if (data.images.size() == 0) throw Error("no image is left after the filter ", filter);
    data.notes.push_back(concat("kept ", counted(data.images.size(), "image"), " with ", filter));
}

/// Gives each class the name `rename(label)`. The empty name drops a class and its objects, except
/// for the regions that hold for every class.
template <class Rename>
void rename_classes(Dataset& data, const Rename& rename) {
    Dictionary classes;
    std::vector<Index> moved_to(data.classes.size());
    for (Index label = 0; label < moved_to.size(); ++label) {
        const std::string name = rename(label);
        moved_to[label] = name.empty() ? none : classes.intern(name);
    }
    if (classes.size() == 0 && !moved_to.empty()) throw Error("no class is left to score");
    data.classes = std::move(classes);
    const bool drops = std::ranges::find(moved_to, none) != moved_to.end();
    for (Objects* objects : {&data.truths, &data.detections}) {
        for (Index row = 0; row < objects->size(); ++row) {
            objects->label[row] =
                objects->role[row] == Role::anything ? 0 : moved_to[objects->label[row]];
        }
        if (drops) objects->keep_if([&](Index row) { return objects->label[row] != none; });
    }
}

inline void pool_classes(Dataset& data) {
    rename_classes(data, [](Index /*label*/) { return "object"; });
}

inline Index class_named(const Dictionary& classes, std::string_view name) {
    const Index label = classes.find(name);
    if (label == none) throw unknown("class", name, classes.names());
    return label;
}

/// Renames classes on both sides, all at once, so that a=b and b=a swap the two.
inline void map_classes(Dataset& data, const ClassMap& map) {
    if (map.empty()) return;
    for (const auto& [from, to] : map) {
        class_named(data.classes, from);
        if (to.empty()) throw Error("the class '", from, "' is mapped to an empty name");
    }
    rename_classes(data, [&](Index label) {
        const auto entry = map.find(data.classes[label]);
        return entry == map.end() ? data.classes[label] : entry->second;
    });
}

/// Turns the truths of a class into regions in which detections of every class are ignored.
inline void ignore_class(Dataset& data, std::string_view name) {
    const Index ignored = class_named(data.classes, name);
    for (Index row = 0; row < data.truths.size(); ++row) {
        if (data.truths.label[row] == ignored) data.truths.role.set(row, Role::anything);
    }
    rename_classes(data, [&](Index label) { return label == ignored ? "" : data.classes[label]; });
}

/// Drops the classes with fewer than `least` truths to find, and their detections.
inline void drop_rare_classes(Dataset& data, const Protocol& protocol, std::int64_t least) {
    std::vector<std::int64_t> truths(data.classes.size());
    for (Index row = 0; row < data.truths.size(); ++row) {
        if (protocol.treatment(data.truths.role[row]) == Treatment::counted)
            ++truths[data.truths.label[row]];
    }
    std::vector<std::string> dropped;
    const auto rename = [&](Index label) {
        if (truths[label] >= least) return data.classes[label];
        dropped.push_back(data.classes[label]);
        return std::string();
    };
    located([&] { return concat("with a minimum count of ", least); },
            [&] { rename_classes(data, rename); });
    if (dropped.empty()) return;
    data.notes.push_back(concat("left out ", counted(dropped.size(), "class"), " with under ",
                                least, " truths (", examples(dropped), ")"));
}

/// Only for `presence` is a label with no box enough.
inline void mark_unboxed(Images& images, const Objects& truths, bool presence) {
    OptionalColumn<ImageState>& state = images.state;
    for (Index row = 0; row < truths.size() && !truths.role.unused(); ++row) {
        const Index image = truths.image[row];
        if (truths.role[row] != Role::present || state[image] == ImageState::unlabelled) continue;
        if (!presence) state.set(image, ImageState::unboxed);
        if (presence && state[image] == ImageState::unboxed) state.set(image, ImageState::complete);
    }
}

/// Leaves out the images whose truth is unknown, and warns of those on which inference failed.
inline void drop_unscorable_images(Dataset& data, bool presence) {
    mark_unboxed(data.images, data.truths, presence);
    if (data.images.state.unused()) return;
    const auto drop = [&](ImageState unwanted) {
        return keep_images(data, [&](Index image) { return data.images.state[image] != unwanted; });
    };
    if (const Index dropped = drop(ImageState::unlabelled); dropped > 0)
        data.notes.push_back(
            concat("left out ", counted(dropped, "image"), " that nobody labelled"));
    if (const Index dropped = drop(ImageState::unboxed); dropped > 0) {
        data.notes.push_back(
            concat("left out ", counted(dropped, "image"), " with an animal but no box"));
        if (!presence) {
            data.warnings.push_back(
                concat("the figures of boxes say nothing of the ", counted(dropped, "image"),
                       " whose animals have no box, and rest on the other ", data.images.size(),
                       ". Presence by image scores them all"));
        }
    }
    std::vector<std::string_view> failed;
    for (Index image = 0; image < data.images.size(); ++image) {
        if (data.images.state[image] == ImageState::failed)
            failed.emplace_back(data.images.name(image));
    }
    if (failed.empty()) return;
    data.warnings.push_back(
        concat("inference failed on ", counted(failed.size(), "image"), " (", examples(failed),
               "): their truths count as missed, and none counts as a clean empty frame"));
}

}  // namespace detmetrics::detail
