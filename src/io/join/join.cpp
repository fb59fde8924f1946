// Puts truth and detections into one dataset, in the same units.
#include "io/join/join.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "detmetrics/prepare/selection.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/metadata/taxonomy.hpp"

namespace detmetrics::io {
namespace {

/// A truth with scores beside detections with none is the two in the wrong order.
void require_truth_first(Join& join) {
    const Annotations& truth = join.truth;
    if (!truth.objects.had_scores) return;
    const std::string fact = concat(truth.source, " is read as the truth, but it has scores");
    if (truth.images.own_ids && !truth.images.complete)
        throw Error(fact, ". Are the two swapped? The truth comes first, then the detections");
    const Objects& detections = join.detections.objects;
    if (detections.size() > 0 && join.inputs.truth_format.empty() &&
        std::ranges::all_of(detections.score, [](double score) { return score == 1; })) {
        decide({.source = concat(fact, ", and ", join.detections.source, " has none"),
                .subject = "the two",
                .readings = {{"swapped", "give the truth first, then the detections"},
                             {"in the right order", concat("pass --truth-format ", truth.format)}}},
               join.notes);
    }
    join.truth.warnings.push_back(
        concat(fact, ", which are not used. The truth comes first, then the detections"));
}

/// The domain in which the two sides meet. Throws Error if only one is of sound.
Domain join_domains(Annotations& truth, Annotations& detections) {
    // A table of files and species need not say what its files are.
    if (truth.objects.unplaced() && truth.objects.domain == Domain::picture)
        truth.objects.domain = detections.objects.domain;
    if (detections.objects.unplaced() && detections.objects.domain == Domain::picture)
        detections.objects.domain = truth.objects.domain;
    const bool heard = truth.objects.domain != Domain::picture;
    if (heard == (detections.objects.domain != Domain::picture))
        return std::min(truth.objects.domain, detections.objects.domain);
    if (heard && detections.objects.size() == 0) return truth.objects.domain;
    throw Error((heard ? truth : detections).source, " holds sounds, but ",
                (heard ? detections : truth).source, " is about pictures");
}

/// A model that was given only the start of a recording has missed what was sung after it.
void share_scored_time(Join& join, const Placement& placement) {
    Images& images = join.truth.images;
    const Images& detected = join.detections.images;
    if (detected.scored_time.unused()) return;
    std::vector<double> last(images.size());
    const Objects& truths = join.truth.objects;
    for (Index row = 0; row < truths.size(); ++row)
        last[truths.image[row]] = std::max(last[truths.image[row]], truths.box[row].right());
    std::vector<std::string_view> cut_short;
    for (Index other = 0; other < detected.size(); ++other) {
        const Index image = placement[other];
        std::vector<TimeSpan> heard = detected.scored_time[other];
        if (image == none || heard.empty() || !images.scored_time[image].empty()) continue;
        if (last[image] > heard.back().end + 1) cut_short.emplace_back(images.name(image));
        heard.back().end = std::max(heard.back().end, last[image]);
        images.scored_time.set(image, std::move(heard));
    }
    if (cut_short.empty()) return;
    join.detections.warnings.push_back(
        concat("the labels of ", counted(cut_short.size(), "recording"), " (", examples(cut_short),
               ") go on after the end of what the model heard. Those sounds count as missed"));
}

/// Gives the truth's images what only the detections know of them, and returns the sizes that
/// differ.
OtherSizes share_image_facts(Join& join, const Placement& placement) {
    Images& images = join.truth.images;
    const Images& detected = join.detections.images;
    OtherSizes sizes;
    for (Index other = 0; other < detected.size(); ++other) {
        const Index image = placement[other];
        if (image == none) continue;
        const ImageSize own = images.pixels[image];
        const ImageSize seen = detected.pixels[other];
        if (!own.known()) images.pixels.set(image, seen);
        if (own.known() && seen.known() &&
            std::abs(own.width - seen.width) + std::abs(own.height - seen.height) > 2)
            sizes.emplace_back(image, seen);
        if (detected.state[other] == ImageState::failed &&
            images.state[image] == ImageState::complete)
            images.state.set(image, ImageState::failed);
    }
    for (const std::string name : {"video", "frame"}) {
        const auto factor = detected.conditions.find(name);
        if (factor == detected.conditions.end() || images.conditions.named(name) != nullptr)
            continue;
        for (Index other = 0; other < detected.size(); ++other) {
            if (placement[other] != none)
                images.conditions.set(name, placement[other], factor->second[other]);
        }
    }
    share_scored_time(join, placement);
    // Detections that state no size were made on the pictures as they are.
    return detected.pixels.unused() ? join.truth.doubts.resized : sizes;
}

/// Moves the detections to the truth's images, and drops those that have none.
void move_detections(Objects& detections, const Placement& placement) {
    for (Index& image : detections.image) image = placement[image];
    if (std::ranges::count(placement, none) > 0)
        detections.keep_if([&](Index row) { return detections.image[row] != none; });
}

void drop_zero_boxes(Annotations& side) {
    Objects& objects = side.objects;
    if (side.doubts.zero_boxes == 0 || objects.points || !objects.outline.unused() ||
        !objects.drawn.unused())
        return;
    objects.keep_if([&](Index row) { return objects.box[row] != Box{}; });
    side.notes.push_back(
        concat("took ", counted(side.doubts.zero_boxes, "box"), " of zeros for no object"));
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

Dataset join(Annotations truth, Annotations detections, const Options& options,
             const InputOptions& inputs) {
    Join both{std::move(truth), std::move(detections), options, inputs};
    require_truth_first(both);
    if (both.truth.images.size() == 0) throw Error(both.truth.source, ": the truth has no images");
    const Domain domain = join_domains(both.truth, both.detections);
    settle_columns(both);
    join_videos(both.truth, both.detections, inputs.unlabelled.has_value());
    merge_image_spellings(both.truth, both.detections);
    merge_image_spellings(both.detections, both.truth);
    for (Annotations* side : both.sides()) {
        if (!options.protocol.of_a_tool) drop_zero_boxes(*side);
    }
    settle_boxless(both);
    mark_unboxed(both.truth.images, both.truth.objects, both.presence);

    const auto [placement, images_by] = place_images(both);
    move_detections(both.detections.objects, placement);
    const OtherSizes sizes = share_image_facts(both, placement);
    for (Factors* factors : {&both.truth.images.conditions, &both.truth.objects.attributes,
                             &both.detections.objects.attributes})
        merge_level_spellings(*factors, both);
    const std::vector<bool> left_out = settle_not_run(both, placement);
    if (!both.presence) settle_boxes(both, sizes);
    score_at_rank(both.truth, both.detections, inputs);

    Dataset data{.latency_ms = both.detections.latency_ms, .domain = domain};
    const ClassJoin classes = join_classes(both);
    data.images = std::move(both.truth.images.table());
    data.truths = std::move(both.truth.objects.table());
    data.detections = std::move(both.detections.objects.table());
    data.classes = classes.classes;
    map_classes(data, classes.map);
    if (!left_out.empty()) keep_images(data, [&](Index image) { return !left_out[image]; });
    if (!both.presence) use_same_units(data, both.truth, both.detections);

    data.notes.push_back(what_was_read(data, both.truth, both.detections));
    if (data.detections.size() > 0) {
        data.notes.push_back(concat(data.image_noun(), "s joined by ", images_by,
                                    classes.by.empty() ? "" : ", classes by ", classes.by));
    }
    data.notes.insert(data.notes.end(), both.notes.begin(), both.notes.end());
    for (const Annotations* side : both.sides()) {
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
                    finish_outlines(data, side == &both.truth ? data.truths : data.detections,
                                    *side->objects.shape, side->objects.normalised,
                                    options.threads);
                });
    }
    return data;
}

}  // namespace detmetrics::io
