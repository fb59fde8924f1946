#include "detmetrics/io/archive.hpp"

#include <memory>
#include <utility>

#include "detmetrics/evaluate.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/io/polygon.hpp"
#include "io/store/packer.hpp"

namespace detmetrics::io {

template <class Archive, class Value>
void fields(Archive& archive, OptionalColumn<Value>& column) {
    archive(column.stored());
}

template <class Archive>
void fields(Archive& archive, Dictionary& dictionary) {
    std::vector<std::string> names = dictionary.names();
    archive(names);
    for (std::size_t i = 0; Archive::reads && i < names.size(); ++i) dictionary.intern(names[i]);
}

template <class Archive>
void fields(Archive& archive, Factor& factor) {
    archive(factor.levels, factor.codes);
}

template <class Archive>
void fields(Archive& archive, Keypoint& point) {
    archive(point.place, point.labelled, point.sigma);
}

enum class OutlineKind : std::uint8_t { absent, mask, keypoints, polygon };

void fields(Packer& packer, std::shared_ptr<const Outline>& outline) {
    if (const auto* mask = shape_in<Mask>(outline.get())) {
        packer(OutlineKind::mask, mask->height(), mask->width(), mask->counts());
    } else if (const auto* pose = shape_in<Keypoints>(outline.get())) {
        packer(OutlineKind::keypoints, pose->points, pose->box, pose->area);
    } else if (const auto* rings = polygon_rings(outline.get())) {
        packer(OutlineKind::polygon, *rings);
    } else if (!outline || shape_in<TinyBox>(outline.get()) != nullptr) {
        packer(OutlineKind::absent);  // The option nwd makes these again.
    } else {
        throw Error("only boxes, points, masks, polygons, keypoints and sounds can be saved");
    }
}

void fields(Unpacker& unpacker, std::shared_ptr<const Outline>& outline) {
    OutlineKind kind{};
    unpacker(kind);
    if (kind == OutlineKind::mask) {
        std::int64_t height = 0;
        std::int64_t width = 0;
        std::string counts;
        unpacker(height, width, counts);
        outline = outline_of(Mask(height, width, std::move(counts)));
    } else if (kind == OutlineKind::keypoints) {
        Keypoints pose;
        unpacker(pose.points, pose.box, pose.area);
        outline = outline_of(std::move(pose));
    } else if (kind == OutlineKind::polygon) {
        std::vector<Ring> rings;
        unpacker(rings);
        outline = restore_polygon(std::move(rings));
    }
}

template <class Archive>
void fields(Archive& archive, Dataset& data) {
    Images& images = data.images;
    archive(images.ids, images.file, images.pixels, images.state, images.conditions,
            images.assumed_empty, images.scored_time, data.classes);
    for (Objects* objects : {&data.truths, &data.detections}) {
        archive(objects->image, objects->label, objects->box, objects->score, objects->stated_area,
                objects->role, objects->outline, objects->attributes, objects->points);
    }
    archive(data.in_pixels, data.domain, data.song_gap, data.latency_ms, data.notes, data.warnings);
}

template <class Archive>
void fields(Archive& archive, Options& options) {
    std::string protocol(options.protocol.name);
    std::string score = options.score ? options.score->text() : "";
    SoundOptions& sound = options.sound;
    TimelineRules& timeline = sound.timeline;
    archive(options.iou, options.distance, options.inside, options.nwd, options.matching, score,
            protocol, options.by, options.size_edges.values, options.size_edges.percent,
            options.where, options.map, options.ignore_classes, options.min_count,
            options.class_agnostic, options.threads);
    archive(sound.song_gap, sound.merge, sound.duration_edges, sound.band_edges);
    archive(timeline.convention, timeline.collar, timeline.skip_overlap, timeline.segment,
            timeline.event_collar, timeline.event_share, timeline.onset_only);
    if constexpr (Archive::reads) {
        options.protocol = protocols::named(protocol);
        if (!score.empty()) options.score = ScoreRule::parse(score);
    }
}

std::string pack(const Collection& collection) {
    Packer packer("evaluator");
    packer(collection.named(), collection.tables());
    return std::move(packer).bytes();
}

void merge_packed(Collection& collection, std::string_view bytes, Repeats repeats) {
    while (!bytes.empty()) {
        Unpacker unpacker("evaluator", bytes);
        bool named = false;
        Dataset data;
        unpacker(named, data);
        collection.merge(data, named, repeats);
        bytes = unpacker.rest();
    }
}

std::string pack(const Result& result) {
    Packer packer("result");
    const bool selected = !result.sounds_as_given;
    packer(selected, selected ? result.data() : *result.sounds_as_given, result.settings,
           result.warnings);
    return std::move(packer).bytes();
}

Result unpack_result(std::string_view bytes) {
    Unpacker unpacker("result", bytes);
    bool selected = false;
    Dataset data;
    Options settings;
    std::vector<std::string> warnings;
    unpacker(selected, data, settings, warnings);
    Options options = settings;
    options.map.clear();  // Sounds were mapped as they were joined.
    if (selected) {
        options.where.clear();
        options.ignore_classes.clear();
        options.min_count = 0;
    }
    Result result = detmetrics::evaluate(std::move(data), options);
    result.settings = std::move(settings);
    result.warnings = std::move(warnings);
    return result;
}

}  // namespace detmetrics::io
