#include "detmetrics/io/coco_selection.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "io/formats/formats.hpp"
#include "io/formats/pictures/outlines.hpp"

namespace detmetrics::io {
namespace {

/// The place in `wanted` of each of `ids`, or `none`.
std::vector<Index> places_among(const std::vector<std::string>& wanted, const Dictionary& ids) {
    std::vector<Index> places(ids.size(), none);
    for (Index place = 0; place < wanted.size(); ++place) {
        if (const Index number = ids.find(wanted[place]); number != none) places[number] = place;
    }
    return places;
}

Annotations read_result_rows(const CocoText& results) {
    constexpr std::size_t width = 7;
    Annotations side;
    const auto numbering = [](Dictionary& ids) {
        return [&ids, known = std::unordered_map<double, Index>()](double id) mutable {
            const auto [entry, fresh] = known.try_emplace(id, none);
            if (!fresh) return entry->second;
            if (!(std::abs(id) <= 0x1p53)) throw Error(id, " is not an id");
            return entry->second = ids.intern(concat(static_cast<std::int64_t>(id)));
        };
    };
    auto image = numbering(side.images.ids);
    auto label = numbering(side.classes);
    Objects& objects = side.objects;
    objects.reserve(results.rows.size() / width, true);
    located([&] { return concat(results.name, ", detection ", objects.size() + 1); },
            [&] {
                for (auto v = results.rows; v.size() >= width; v = v.subspan(width))
                    objects.add(image(v[0]), label(v[6]), {v[1], v[2], v[3], v[4]}, v[5]);
            });
    return side;
}

Objects selected_objects(Annotations& side, const CocoSelection& selection) {
    const std::vector<Index> images = places_among(selection.images, side.images.ids);
    const std::vector<Index> classes = places_among(selection.classes, side.classes);
    Objects objects = std::move(side.objects);
    bool all_wanted = true;
    for (Index row = 0; row < objects.size(); ++row) {
        objects.image[row] = images[objects.image[row]];
        objects.label[row] = classes[objects.label[row]];
        all_wanted = all_wanted && objects.image[row] != none && objects.label[row] != none;
    }
    if (!all_wanted)
        objects.keep_if(
            [&](Index row) { return objects.image[row] != none && objects.label[row] != none; });
    if (!selection.one_class) return objects;
    // pycocotools pools an image's objects class by class, and that order breaks ties.
    Objects pooled;
    const Groups<> by_class = group_rows(objects.label, selection.classes.size());
    for (const Index row : by_class.items) pooled.append(objects, row, objects.image[row], 0);
    return pooled;
}

}  // namespace

std::pair<std::vector<std::string>, std::vector<std::string>> coco_ids(const CocoText& truth,
                                                                       unsigned threads) {
    const Annotations side =
        read_coco_text(truth.name, truth.json, {.format = "coco", .threads = threads});
    return {side.images.ids.names(), side.classes.names()};
}

Dataset select_coco(const CocoText& truth, const CocoText& detections,
                    const CocoSelection& selection, unsigned threads) {
    ReadOptions options{
        .format = "coco", .threads = threads, .shape = selection.shape, .sigmas = selection.sigmas};
    Annotations labels = read_coco_text(truth.name, truth.json, options);
    // pycocotools works out the areas in a list of results, and takes a dataset as it stands.
    const bool results = !detections.rows.empty() || trimmed(detections.json).starts_with('[');
    options.side = Side::detections;
    options.trust_areas = !results;
    Annotations found = detections.rows.empty()
                            ? read_coco_text(detections.name, detections.json, options)
                            : read_result_rows(detections);
    for (const std::string& id : found.images.ids.names()) {
        if (!results || labels.images.ids.find(id) != none) continue;
        throw Error(detections.name, ": the image ", id, " is not in ", truth.name);
    }
    Dataset data{.truths = selected_objects(labels, selection),
                 .detections = selected_objects(found, selection)};
    for (Index place = 0; place < selection.images.size(); ++place) {
        data.images.ids.intern(concat(place));
        data.images.file.set(place, concat("image ", selection.images[place]));
        const Index image = labels.images.ids.find(selection.images[place]);
        if (image != none) data.images.pixels.set(place, labels.images.pixels[image]);
    }
    for (Index place = 0; place < (selection.one_class ? 1 : selection.classes.size()); ++place) {
        data.classes.intern(concat(place));
    }
    if (!keeps_outlines(selection.shape)) return data;
    for (Objects* objects : {&data.truths, &data.detections})
        finish_outlines(data, *objects, selection.shape, false, threads);
    return data;
}

}  // namespace detmetrics::io
