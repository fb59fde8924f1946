#include "io/formats/pictures/outlines.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/io/polygon.hpp"

namespace detmetrics::io {
namespace {

/// Where no size is stated, an image's run-length masks show it.
void take_sizes_from_masks(Dataset& data) {
    for (const Objects* objects : {&data.truths, &data.detections}) {
        for (Index row = 0; row < objects->size(); ++row) {
            if (data.images.pixels[objects->image[row]].known()) continue;
            if (const Mask* mask = shape_in<Mask>(objects->outline[row].get())) {
                data.images.pixels.set(objects->image[row], {static_cast<double>(mask->width()),
                                                             static_cast<double>(mask->height())});
            }
        }
    }
}

std::vector<Ring> scaled(std::vector<Ring> rings, ImageSize size) {
    for (Ring& ring : rings) {
        for (Point& corner : ring) corner = {corner.x * size.width, corner.y * size.height};
    }
    return rings;
}

Mask mask_of(const std::vector<Ring>& rings, ImageSize size) {
    if (!size.known())
        throw Error("a mask needs the image's size. Pass --images with the pictures");
    return Mask::from_polygons(std::llround(size.height), std::llround(size.width), rings);
}

}  // namespace

void finish_outlines(Dataset& data, Objects& objects, ShapeKind shape, bool normalised,
                     unsigned threads) {
    const std::string_view noun = &objects == &data.truths ? "truth" : "detection";
    const bool masks = shape == ShapeKind::mask;
    if (masks) take_sizes_from_masks(data);
    std::vector<std::shared_ptr<const Outline>>& made = objects.outline.stored();
    made.resize(objects.size());
    std::atomic<std::size_t> rectangles = 0;
    std::atomic<std::size_t> repaired = 0;
    const auto make = [&](Index row) {
        const ImageSize size =
            data.in_pixels ? data.images.pixels[objects.image[row]] : ImageSize{};
        const Outline* given = objects.outline[row].get();
        if (shape_in<Mask>(given) != nullptr) {
            if (masks) return;
            if (objects.role[row] == Role::object) {
                throw Error("it is a run-length mask, which has no polygon. Pass --shape mask");
            }
        }
        std::vector<Ring> rings;
        if (objects.drawn[row].empty()) {
            ++rectangles;
            rings = {ring_of(objects.box[row])};
        } else {
            rings = std::move(objects.drawn.stored()[row]);
            if (normalised && data.in_pixels) rings = scaled(std::move(rings), size);
        }
        if (masks) {
            Mask mask = mask_of(rings, size);
            objects.box[row] = bounds(mask);
            made[row] = outline_of(std::move(mask));
            return;
        }
        objects.box[row] = bounds_of(rings);
        const MadePolygon polygon = make_polygon(rings);
        made[row] = polygon.outline;
        if (polygon.repaired) ++repaired;
    };
    parallel_rows(objects.size(), threads, [&](Index row) {
        located(
            [&] {
                return concat(noun, ' ', row + 1, ", on ", data.images.name(objects.image[row]));
            },
            [&] { make(row); });
    });
    objects.drawn.stored().clear();
    if (rectangles > 0) {
        data.notes.push_back(
            concat("took ", counted(rectangles, noun), " with only a box as rectangles"));
    }
    if (repaired > 0) {
        data.notes.push_back(
            concat("repaired the self-crossing outline of ", counted(repaired, noun)));
    }
}

}  // namespace detmetrics::io
