#include "detmetrics/io/coco_selection.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <unordered_map>

#include "io/formats/formats.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/parse/json_values.hpp"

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

CocoSide numbered_side(Annotations read, const CocoSelection& selection) {
    const std::vector<Index> images = places_among(selection.images, read.images.ids);
    const std::vector<Index> classes = places_among(selection.classes, read.classes);
    CocoSide side{.objects = std::move(read.objects.table()), .image_ids = read.images.ids.names()};
    for (Index& image : side.objects.image) image = images[image];
    for (Index& label : side.objects.label) label = classes[label];
    for (Index image = 0; image < images.size(); ++image) {
        if (images[image] != none) side.pixels.set(images[image], read.images.pixels[image]);
    }
    return side;
}

/// pycocotools excuses a truth by its `num_keypoints`, whatever its points say.
void trust_keypoint_counts(Objects& truths) {
    const auto counts = truths.attributes.find("num_keypoints");
    for (Index row = 0; counts != truths.attributes.end() && row < truths.size(); ++row) {
        const auto count = to_number(counts->second[row]);
        if (count && truths.role[row] != Role::crowd)
            truths.role.set(row, *count == 0 ? Role::blank : Role::object);
    }
}

/// Drops what is outside the selection, and returns the rows that were kept.
std::vector<Index> keep_selected(Objects& objects, const CocoSelection& selection) {
    const auto wanted = [&](Index row) {
        return objects.image[row] != none && objects.label[row] != none;
    };
    std::vector<Index> rows = every_row(objects.size());
    std::erase_if(rows, [&](Index row) { return !wanted(row); });
    if (rows.size() < objects.size()) objects.keep_if(wanted);
    if (!selection.one_class) return rows;
    // pycocotools pools an image's objects class by class, and that order breaks ties.
    Objects pooled;
    Groups<> by_class = group_rows(objects.label, selection.classes.size());
    for (Index& row : by_class.items) {
        pooled.append(objects, row, objects.image[row], 0);
        row = rows[row];
    }
    objects = std::move(pooled);
    return std::move(by_class.items);
}

void parse_typed_id(json::object& object, CocoIds::value_type& id) {
    json::value value;
    if (object["id"].get(value) != simdjson::SUCCESS) throw Error("'id' is missing");
    if (std::int64_t whole = 0; value.get(whole) == simdjson::SUCCESS) {
        id = whole;
    } else if (value.type() == json::json_type::string) {
        id = std::string(scalar_text(value));
    } else if (value.raw_json_token().find_first_of(".eE") != not_found) {
        id = number(value, "id");
    } else {
        throw Error("'id' must be text, or a number of at most 63 bits");
    }
}

}  // namespace

std::pair<CocoIds, CocoIds> read_coco_ids(const CocoText& truth, unsigned threads) {
    std::pair<CocoIds, CocoIds> ids;
    JsonFile file(truth.name, truth.json, threads);
    const auto read = [&](std::string_view noun, CocoIds& into) {
        file.records<CocoIds::value_type>(noun, parse_typed_id,
                                          [&](const auto& id) { into.push_back(id); });
    };
    file.members([&](const std::string& key) {
        if (key == "images") return read("image", ids.first);
        if (key == "categories") return read("category", ids.second);
        if (key != "annotations") return file.skip();
        // On all threads, which is quicker than a skip.
        file.records<char>("annotation", [](json::object&, char&) {}, [](char) {});
    });
    return ids;
}

CocoSide read_coco_side(const CocoText& text, Side side, const CocoSelection& selection,
                        unsigned threads) {
    ReadOptions options{.side = side, .format = "coco", .threads = threads};
    options.shape = selection.shape;
    options.sigmas = selection.sigmas;
    // pycocotools works out the areas in a list of results, and takes a dataset as it stands.
    options.trust_areas = !trimmed(text.json).starts_with('[');
    CocoSide read = numbered_side(read_coco_text(text.name, text.json, options), selection);
    if (side == Side::truth && selection.shape == ShapeKind::keypoints)
        trust_keypoint_counts(read.objects);
    return read;
}

CocoSide read_coco_rows(std::span<const double> rows, const CocoSelection& selection) {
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
    objects.reserve(rows.size() / width, true);
    located([&] { return concat("detection ", objects.size() + 1); },
            [&] {
                for (auto v = rows; v.size() >= width; v = v.subspan(width))
                    objects.add(image(v[0]), label(v[6]), {v[1], v[2], v[3], v[4]}, v[5]);
            });
    return numbered_side(std::move(side), selection);
}

CocoSelected select_coco(CocoSide truth, CocoSide detections, const CocoSelection& selection,
                         unsigned threads) {
    CocoSelected selected{.truth_records = keep_selected(truth.objects, selection),
                          .detection_records = keep_selected(detections.objects, selection)};
    Dataset& data = selected.data;
    data.truths = std::move(truth.objects);
    data.detections = std::move(detections.objects);
    data.images.pixels = std::move(truth.pixels);
    for (Index place = 0; place < selection.images.size(); ++place) {
        data.images.ids.intern(concat(place));
        data.images.file.set(place, concat("image ", selection.images[place]));
    }
    for (Index place = 0; place < (selection.one_class ? 1 : selection.classes.size()); ++place) {
        data.classes.intern(concat(place));
    }
    if (!keeps_outlines(selection.shape)) return selected;
    for (Objects* objects : {&data.truths, &data.detections})
        finish_outlines(data, *objects, selection.shape, false, threads);
    return selected;
}

}  // namespace detmetrics::io
