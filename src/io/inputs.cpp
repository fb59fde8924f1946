#include "detmetrics/io/inputs.hpp"

#include <array>
#include <string_view>

#include "detmetrics/geometry/point.hpp"
#include "io/join/join.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {
namespace {

/// Applies --shape if it or `side` is of sound, and says whether it did.
bool apply_sound_shape(Annotations& side, ShapeKind shape) {
    const bool wanted = shape == ShapeKind::time || shape == ShapeKind::time_frequency;
    if (side.objects.domain == Domain::picture) {
        if (wanted && side.objects.size() > 0)
            throw Error(side.source, ": it holds no sounds, but the shape is ", name_in(shape));
        return wanted;
    }
    if (!wanted) {
        throw Error(side.source, ": it holds sounds, whose shape is time or time-frequency, not ",
                    name_in(shape));
    }
    if (shape == ShapeKind::time) side.objects.domain = Domain::time;
    if (shape != ShapeKind::time && side.objects.domain == Domain::time)
        throw Error(side.source, ": not all its sounds have frequencies. Use --shape time");
    return true;
}

Annotations read_side(const Source& source, Side which, const InputOptions& inputs,
                      unsigned threads) {
    validate_columns(inputs.columns);
    const std::vector<BoxFormat>& stated = inputs.box_format;
    if (stated.size() > 2) throw Error("give one box format, or the truth's and the detections'");
    std::optional<BoxFormat> box_format;
    if (!stated.empty()) box_format = which == Side::truth ? stated.front() : stated.back();
    Annotations side = read(source.path, {.side = which,
                                          .format = which == Side::truth ? inputs.truth_format
                                                                         : inputs.detections_format,
                                          .classes = inputs.classes,
                                          .images = inputs.images,
                                          .threads = threads,
                                          .shape = inputs.shape,
                                          .columns = inputs.columns,
                                          .box_format = box_format,
                                          .sigmas = inputs.sigmas,
                                          .presence = inputs.presence,
                                          .csv = source.csv,
                                          .fetch = inputs.fetch});
    // A list of COCO results is what people write themselves, in whatever form their model has.
    const bool open = side.doubts.open_boxes || (which == Side::detections && side.images.own_ids);
    if (box_format && (open || stated.size() == 2)) restate_boxes(side, *box_format);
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
    if (inputs.sequence_gap) add_sequences(side, taken, *inputs.sequence_gap);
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
