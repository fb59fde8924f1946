#include "detmetrics/io/inputs.hpp"

#include <array>
#include <string_view>

#include "detmetrics/geometry/point.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {
namespace {

Annotations read_side(const Source& source, Side which, const InputOptions& inputs,
                      unsigned threads) {
    validate(inputs.columns);
    Annotations side = read(source.path, {.side = which,
                                          .format = which == Side::truth ? inputs.truth_format
                                                                         : inputs.detections_format,
                                          .classes = inputs.classes,
                                          .threads = threads,
                                          .shape = inputs.shape,
                                          .columns = inputs.columns,
                                          .sigmas = inputs.sigmas,
                                          .csv = source.csv,
                                          .fetch = inputs.fetch});
    if (!inputs.shape || apply_sound_shape(side, *inputs.shape)) return side;
    const ShapeKind shape = *inputs.shape;
    Objects& objects = side.objects;
    if (objects.points && shape != ShapeKind::point)
        throw Error(side.source, ": it holds points, but --shape is ", name_in(shape));
    if (shape == ShapeKind::keypoints && objects.size() > 0 && objects.outline.unused())
        throw Error(side.source, ": keypoints are read from COCO files only");
    if (shape == ShapeKind::point) {
        // Regions keep their extent, and sizes stay known, where the truth has boxes.
        if (which == Side::truth) return side;
        for (Box& box : objects.box) box = bounds(box.centre());
        objects.points = true;
    }
    return side;
}

}  // namespace

void add_image_facts(Annotations& side, const InputOptions& inputs, unsigned threads) {
    const std::filesystem::path pictures =
        inputs.images.empty() ? side.images.pictures : inputs.images;
    if (!inputs.images.empty()) side.images.pictures.clear();
    OptionalColumn<std::string> taken;
    if (!pictures.empty()) taken = add_pictures(side, pictures, threads);
    side.images.pictures = pictures;
    add_scored_time(side, inputs);
    if (!inputs.conditions.path.empty()) add_conditions(side, inputs);
    add_date_and_hour(side, taken, inputs.date_order);
}

Annotations read_truth(const Source& source, const InputOptions& inputs, unsigned threads) {
    Annotations truth = read_side(source, Side::truth, inputs, threads);
    add_image_facts(truth, inputs, threads);
    return truth;
}

Annotations read_detections(const Source& source, const InputOptions& inputs, unsigned threads) {
    return read_side(source, Side::detections, inputs, threads);
}

}  // namespace detmetrics::io
