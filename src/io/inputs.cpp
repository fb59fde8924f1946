#include "detmetrics/io/inputs.hpp"

#include <array>
#include <string_view>

#include "detmetrics/geometry/point.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/csv_columns.hpp"

namespace detmetrics::io {
namespace {

ReadOptions read_options(Side which, const InputOptions& inputs, unsigned threads) {
    validate(inputs.columns);
    const Prepared& prepared = which == Side::truth ? inputs.truth : inputs.detections;
    return {.side = which,
            .format = which == Side::truth ? inputs.truth_format : inputs.detections_format,
            .classes = inputs.classes,
            .threads = threads,
            .shape = inputs.shape,
            .columns = inputs.columns,
            .sigmas = inputs.sigmas,
            .csv = prepared.csv,
            .shards = prepared.shards};
}

Annotations read_side(const std::filesystem::path& path, Side which, const InputOptions& inputs,
                      unsigned threads) {
    const ReadOptions options = read_options(which, inputs, threads);
    const std::string& shape = inputs.shape;
    if (!shape.empty()) parse_enum<Index>("shape", shape, shape_names);
    Annotations side = read(path, options);
    if (shape.empty() || apply_sound_shape(side, shape)) return side;
    Objects& objects = side.objects;
    if (objects.points && shape != "point")
        throw Error(side.source, ": it holds points, but --shape is ", shape);
    if (shape == "keypoints" && objects.size() > 0 && objects.outline.unused())
        throw Error(side.source, ": keypoints are read from COCO files only");
    if (shape == "point") {
        // Regions keep their extent, and sizes stay known, where the truth has boxes.
        if (options.side == Side::truth) return side;
        for (Box& box : objects.box) box = bounds(box.centre());
        objects.points = true;
    }
    return side;
}

}  // namespace

void add_image_facts(Annotations& side, const InputOptions& inputs, unsigned threads) {
    const std::filesystem::path pictures = inputs.images.empty() ? side.pictures : inputs.images;
    if (!inputs.images.empty()) side.pictures.clear();
    OptionalColumn<std::string> taken;
    if (!pictures.empty()) taken = add_pictures(side, pictures, threads);
    side.pictures = pictures;
    add_scored_time(side, inputs);
    if (!inputs.conditions.empty()) add_conditions(side, inputs);
    add_date_and_hour(side, taken, inputs.date_order);
}

Annotations read_truth(const std::filesystem::path& path, const InputOptions& inputs,
                       unsigned threads) {
    Annotations truth = read_side(path, Side::truth, inputs, threads);
    add_image_facts(truth, inputs, threads);
    return truth;
}

std::string parse_shard(const std::filesystem::path& folder, Side side, const InputOptions& inputs,
                        std::size_t number, std::size_t count, unsigned threads) {
    if (number >= count) throw Error("there is no shard ", number, " among ", count);
    Shard shard{number, count};
    ReadOptions options = read_options(side, inputs, threads);
    options.shard = &shard;
    read(folder, options);
    return std::move(shard.parsed);
}

Annotations read_detections(const std::filesystem::path& path, const InputOptions& inputs,
                            unsigned threads) {
    return read_side(path, Side::detections, inputs, threads);
}

}  // namespace detmetrics::io
