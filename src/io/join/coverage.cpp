// Images that only one side has, and labels that have no box. None of these is an empty frame until
// something says so.
#include <algorithm>
#include <set>

#include "detmetrics/prepare/selection.hpp"
#include "io/join/image_finder.hpp"
#include "io/join/join.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Text files list no images. But where the truth is a whole dataset and the detections keep to
/// some of its splits, the others were not run.
std::vector<bool> in_untouched_splits(const Images& images, const std::vector<bool>& run) {
    std::set<std::string_view> touched;
    for (Index image = 0; image < images.size(); ++image) {
        if (run[image] && touched.insert(split_of(images.name(image))).first->empty()) return {};
    }
    std::vector<bool> untouched(images.size());
    for (Index image = 0; image < images.size() && !touched.empty(); ++image) {
        const std::string_view split = split_of(images.name(image));
        untouched[image] = !split.empty() && !touched.contains(split);
    }
    return untouched;
}

/// Converters to COCO list the images that have a detection. A few that they lack had none.
bool lists_only_finds(const Join& join, std::size_t lacking) {
    const Annotations& side = join.detections;
    if (!side.images.own_ids || !side.latency_ms.empty() || join.inputs.not_run ||
        20 * lacking > join.truth.images.size())
        return false;
    std::vector<bool> found(join.truth.images.size());
    for (const Index image : side.objects.image) found[image] = true;
    return std::ranges::count(found, true) == side.images.size();
}

/// The images that the model did not see, and what shows it.
std::pair<std::vector<bool>, std::string> images_not_run(const Join& join,
                                                         const Placement& placement) {
    const ImageList& images = join.truth.images;
    const ImageList& listed = join.detections.images;
    std::vector<bool> run(images.size());
    for (const Index image : placement) {
        if (image != none) run[image] = true;
    }
    if (listed.complete) {
        // A folder with a file for each recording may well leave out the silent ones.
        std::vector<bool> missing(images.size(), !join.is_sound() || !listed.scored_time.unused());
        for (const Index image : join.truth.objects.image) missing[image] = true;
        for (Index image = 0; image < images.size(); ++image)
            missing[image] = missing[image] && !run[image];
        return {missing, concat(join.detections.source, " lists the ", join.image_noun(),
                                "s that the model was run on, and lacks")};
    }
    if (const auto& pictureless = join.truth.doubts.pictureless; !pictureless.empty()) {
        std::vector<bool> missing(images.size());
        for (const Index image : pictureless) missing[image] = true;
        return {missing, concat(images.pictures.string(), " has no picture for")};
    }
    return {in_untouched_splits(images, run),
            concat(join.detections.source, " has nothing in the split of")};
}

}  // namespace

void add_as_empty(Join& join, const std::vector<Index>& strays, Placement& placement) {
    Annotations added{.source = join.truth.source};
    added.objects.domain = join.truth.objects.domain;
    for (const Index image : strays) added.images.ids.intern(join.detections.images.name(image));
    add_scored_time(added, join.inputs);
    if (!join.inputs.conditions.path.empty()) add_conditions(added, join.inputs, false);
    add_date_and_hour(added, OptionalColumn<std::string>(), join.inputs.date_order);
    ImageList& images = join.truth.images;
    for (const Index image : strays) {
        const std::string& name = join.detections.images.name(image);
        std::string id = name;
        while (images.ids.find(id) != none) id += '\'';
        placement[image] = images.append(added.images, added.images.ids.find(name), id);
        if (images.own_ids) images.file.set(placement[image], name);
        images.assumed_empty.set(placement[image], 1);
    }
    join.notes.push_back(concat("took ", counted(strays.size(), join.image_noun()),
                                " that the truth does not list as empty"));
}

std::vector<bool> settle_not_run(Join& join, const Placement& placement) {
    Images& images = join.truth.images;
    if (join.detections.source.empty()) return {};
    auto [missing, evidence] = images_not_run(join, placement);
    if (std::ranges::count(missing, true) == 0) return {};
    Dataset scored{.images = images};
    for (const std::string& filter : join.options.where) filter_images(scored, filter);
    std::vector<std::string> names;
    for (Index image = 0; image < images.size(); ++image) {
        missing[image] = missing[image] && images.state[image] != ImageState::unlabelled &&
                         images.state[image] != ImageState::unboxed &&
                         scored.images.ids.find(images.ids[image]) != none;
        if (missing[image])
            names.push_back(join.truth.format == "yolo" && !is_picture(images.name(image))
                                ? images.name(image) + ".txt"
                                : images.name(image));
    }
    if (names.empty()) return {};
    const std::string these = counted(names.size(), join.image_noun());
    if (lists_only_finds(join, names.size())) {
        join.notes.push_back(concat(join.detections.source,
                                    " lists only images with a detection, so the other ", these,
                                    " had none"));
        return {};
    }
    std::optional<NotRun> stated = join.inputs.not_run;
    if (!stated && join.detections.doubts.skips_frames) stated = NotRun::skip;
    if (!stated) {
        decide({.source = concat(evidence, ' ', these, " of the truth's ", images.size(), " (",
                                 examples(names), ")"),
                .subject = "those",
                .readings = {{"left out", "pass --not-run skip"},
                             {"scored with their truths as misses", "pass --not-run missed"}}},
               join.notes);
    }
    if (stated == NotRun::skip) {
        if (names.size() == scored.images.size())
            throw Error(evidence, " all of the truth's: ", examples(names));
        join.notes.push_back(concat("left out ", these, " that the model was not run on"));
        return missing;
    }
    for (Index image = 0; image < images.size(); ++image) {
        if (missing[image]) images.state.set(image, ImageState::failed);
    }
    join.notes.push_back(concat("scored ", these, " that the model was not run on as failed"));
    return {};
}

void settle_boxless(Join& join) {
    const auto& boxless = join.truth.doubts.boxless;
    if (boxless.empty() || join.detections.source.empty()) return;
    std::set<std::string> classes;
    for (const Annotations* side : join.sides()) {
        for (Index label = 0; label < side->classes.size(); ++label)
            classes.insert(spelling_key(side->classes.name_of(label)));
    }
    std::vector<Index> unboxed;
    for (const auto& [image, label] : boxless) {
        const auto mapped = join.options.map.find(label);
        const bool stated = mapped != join.options.map.end();
        if (!stated && !classes.contains(spelling_key(label))) {
            decide({.source = join.truth.source,
                    .subject = concat("'", label, "', which ", join.truth.images.name(image),
                                      " has with no box,"),
                    .readings = {{"a word for an empty frame",
                                  concat("pass --map ", shell_word(label + "=empty"))},
                                 {"an animal, whose image is then left out",
                                  concat("pass --map ", shell_word(concat(label, '=', label)))}}},
                   join.notes);
        }
        join.truth.images.state.set(image, ImageState::complete);
        if (stated && means_nothing(mapped->second)) continue;
        unboxed.push_back(image);
        if (join.presence) join.truth.objects.add_present(image, join.truth.classes.intern(label));
    }
    for (const Index image : unboxed) join.truth.images.state.set(image, ImageState::unboxed);
}

}  // namespace detmetrics::io
