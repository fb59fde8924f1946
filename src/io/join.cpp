// Puts truth and detections into one dataset, in the same units.
#include "io/join.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "detmetrics/io/inputs.hpp"
#include "io/sound.hpp"

namespace detmetrics::io {
namespace {

/// Gives the truth's images what only the detections know of them.
void share_image_facts(Images& images, const Images& detected, const std::vector<Index>& moved_to) {
    for (Index other = 0; other < detected.size(); ++other) {
        const Index image = moved_to[other];
        if (image == none) continue;
        if (!images.pixels[image].known()) images.pixels.set(image, detected.pixels[other]);
        if (images.scored_time[image].empty())
            images.scored_time.set(image, detected.scored_time[other]);
        if (detected.state[other] == ImageState::failed &&
            images.state[image] == ImageState::complete) {
            images.state.set(image, ImageState::failed);
        }
    }
}

/// Scales normalised coordinates to pixels. Without the images' sizes, two normalised sides stay
/// so.
void convert_to_pixels(Dataset& data, const Annotations& truth, const Annotations& detections) {
    const std::array sides{std::pair(&data.truths, &truth),
                           std::pair(&data.detections, &detections)};
    const bool all_normalised = std::ranges::all_of(
        sides, [](const auto& side) { return side.second->normalised || side.first->size() == 0; });
    for (const auto& [objects, side] : sides) {
        if (!side->normalised) continue;
        const auto unsized = std::ranges::find_if(
            objects->image, [&](Index image) { return !data.images.pixels[image].known(); });
        if (unsized == objects->image.end()) continue;
        if (!all_normalised) {
            throw Error(side->source, ": its boxes are shares of the image, but the size of ",
                        data.images.name(*unsized),
                        " is not known. Pass --images with the folder of pictures");
        }
        data.in_pixels = false;
        return;
    }
    for (const auto& [objects, side] : sides) {
        for (Index row = 0; side->normalised && row < objects->size(); ++row) {
            const auto [width, height] = data.images.pixels[objects->image[row]];
            Box& box = objects->box[row];
            box = {box.x * width, box.y * height, box.width * width, box.height * height};
        }
    }
}

std::string what_was_read(const Dataset& data, const Annotations& truth,
                          const Annotations& detections) {
    std::vector<bool> occupied(data.images.size());
    for (const Index image : data.truths.image) occupied[image] = true;
    std::size_t empty = 0;
    for (Index image = 0; image < occupied.size(); ++image) {
        if (!occupied[image] && data.images.state[image] == ImageState::complete) ++empty;
    }
    return concat("Read ", counted(data.images.size(), data.image_noun()), " (", empty, " empty), ",
                  counted(data.classes.size(), "class"), ", ", counted(data.truths.size(), "truth"),
                  " (", truth.format, ") and ", counted(data.detections.size(), "detection"), " (",
                  detections.format, ")");
}

}  // namespace

Dataset join(Annotations truth, Annotations detections, const ClassMap& map, bool class_agnostic) {
    if (truth.images.size() == 0) throw Error(truth.source, ": the truth has no images");
    const Domain domain = join_domains(truth, detections);
    const ImageJoin joined = join_images(truth, detections);
    warn_of_unheard(truth, detections, joined.images);
    Dataset data{.images = std::move(truth.images),
                 .truths = std::move(truth.objects),
                 .detections = std::move(detections.objects),
                 .latency_ms = detections.latency_ms,
                 .domain = domain,
                 .song_gap = detections.song_gap};
    for (Index& image : data.detections.image) image = joined.images[image];
    share_image_facts(data.images, detections.images, joined.images);
    const std::string classes_by = join_classes(data, truth, detections, map, class_agnostic);
    convert_to_pixels(data, truth, detections);

    data.notes.push_back(what_was_read(data, truth, detections));
    if (data.detections.size() > 0) {
        data.notes.push_back(concat(data.image_noun(), "s joined by ", joined.by,
                                    classes_by.empty() ? "" : ", classes by ", classes_by));
    }
    for (const Annotations* side : {&truth, &detections}) {
        data.notes.insert(data.notes.end(), side->notes.begin(), side->notes.end());
        data.warnings.insert(data.warnings.end(), side->warnings.begin(), side->warnings.end());
    }
    return data;
}

}  // namespace detmetrics::io
