// Puts truth and detections into one dataset, in the same units.
#include "io/join/join.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "detmetrics/io/inputs.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/formats/sound/sound.hpp"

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

/// The first image of `objects` whose size is not known, or `none`.
Index first_unsized(const Images& images, const Objects& objects) {
    const auto unsized = std::ranges::find_if(
        objects.image, [&](Index image) { return !images.pixels[image].known(); });
    return unsized == objects.image.end() ? none : *unsized;
}

/// Puts both sides in pixels or, where sizes are lacking for that, in shares of the image.
void use_same_units(Dataset& data, const Annotations& truth, const Annotations& detections) {
    const std::array sides{std::pair(&data.truths, &truth),
                           std::pair(&data.detections, &detections)};
    data.in_pixels = std::ranges::none_of(sides, [&](const auto& side) {
        return side.second->objects.normalised && first_unsized(data.images, *side.first) != none;
    });
    for (const auto& [objects, side] : sides) {
        if (side->objects.normalised != data.in_pixels) continue;
        const Index unsized = first_unsized(data.images, *objects);
        if (unsized != none ||
            (!data.in_pixels && !(objects->outline.unused() && objects->drawn.unused()))) {
            throw Error((side == &truth ? detections : truth).source,
                        ": its boxes are shares of the image, but the size of ",
                        unsized == none ? "some images" : data.images.name(unsized),
                        " is not known. Pass --images with the folder of pictures");
        }
        for (Index row = 0; row < objects->size(); ++row) {
            const ImageSize size = data.images.pixels[objects->image[row]];
            Box& box = objects->box[row];
            box = data.in_pixels ? size.in_pixels(box) : size.in_shares(box);
        }
        objects->stated_area = OptionalColumn<double>(-1);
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
    const std::string detected =
        concat(" and ", counted(data.detections.size(), "detection"), " (", detections.format, ")");
    return concat("Read ", counted(data.images.size(), data.image_noun()), " (", empty, " empty), ",
                  counted(data.classes.size(), "class"), ", ", counted(data.truths.size(), "truth"),
                  " (", truth.format, ")", detections.source.empty() ? "" : detected);
}

}  // namespace

Dataset join(Annotations truth, Annotations detections, const ClassMap& map, bool class_agnostic,
             unsigned threads) {
    if (truth.objects.had_scores) {
        const std::string advice = concat(
            truth.source,
            " is read as the truth, but it has scores. The truth comes first, then the detections");
        if (truth.images.own_ids && !truth.images.complete) throw Error(advice);
        truth.warnings.push_back(advice);
    }
    if (truth.images.size() == 0) throw Error(truth.source, ": the truth has no images");
    const Domain domain = join_domains(truth, detections);
    const ImageJoin joined = join_images(truth, detections);
    warn_of_unheard(truth, detections, joined.images);
    Dataset data{.images = std::move(truth.images.table()),
                 .truths = std::move(truth.objects.table()),
                 .detections = std::move(detections.objects.table()),
                 .latency_ms = detections.latency_ms,
                 .domain = domain};
    for (Index& image : data.detections.image) image = joined.images[image];
    share_image_facts(data.images, detections.images, joined.images);
    const std::string classes_by = join_classes(data, truth, detections, map, class_agnostic);
    use_same_units(data, truth, detections);

    data.notes.push_back(what_was_read(data, truth, detections));
    if (data.detections.size() > 0) {
        data.notes.push_back(concat(data.image_noun(), "s joined by ", joined.by,
                                    classes_by.empty() ? "" : ", classes by ", classes_by));
    }
    for (const Annotations* side : {&truth, &detections}) {
        data.notes.insert(data.notes.end(), side->notes.begin(), side->notes.end());
        data.warnings.insert(data.warnings.end(), side->warnings.begin(), side->warnings.end());
        if (side->objects.outlines_dropped > 0 && !side->images.own_ids) {
            data.notes.push_back(concat("took the bounding box of ",
                                        counted(side->objects.outlines_dropped, "shape"),
                                        " (see --shape polygon)"));
        }
        if (!keeps_outlines(side->objects.shape)) continue;
        located([&] { return side->source; },
                [&] {
                    finish_outlines(data, side == &truth ? data.truths : data.detections,
                                    *side->objects.shape, side->objects.normalised, threads);
                });
    }
    return data;
}

}  // namespace detmetrics::io
