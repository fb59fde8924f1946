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
    if (archive.version > 1) archive(factor.ordered);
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
void fields(Archive& archive, std::optional<ScoreRule>& rule) {
    std::string text = rule ? rule->text() : "";
    archive(text);
    if (Archive::reads && !text.empty()) rule = ScoreRule::parse(text);
}

template <class Archive>
void fields(Archive& archive, Protocol& protocol) {
    std::string name(protocol.name);
    archive(name);
    if (Archive::reads) protocol = Protocol::parse(name);
}

template <class Archive>
void fields(Archive& archive, SizeEdges& edges) {
    archive(edges.values, edges.percent);
}

namespace {

/// These call `field(name, member)` for all that is stored.
void for_each_field(MaybeConst<Options> auto& options, auto field) {
    for_each_option(options,
                    [&](auto& member, const Option& option) { field(option.name, member); });
}

void for_each_field(MaybeConst<Dataset> auto& data, auto field) {
    field("ids", data.images.ids);
    field("file", data.images.file);
    field("pixels", data.images.pixels);
    field("state", data.images.state);
    field("conditions", data.images.conditions);
    field("assumed_empty", data.images.assumed_empty);
    field("scored_time", data.images.scored_time);
    field("classes", data.classes);
    for (const auto& [side, objects] : {std::pair("t.", &data.truths), {"d.", &data.detections}}) {
        field(concat(side, "image"), objects->image);
        field(concat(side, "label"), objects->label);
        field(concat(side, "box"), objects->box);
        field(concat(side, "score"), objects->score);
        field(concat(side, "area"), objects->stated_area);
        field(concat(side, "role"), objects->role);
        field(concat(side, "outline"), objects->outline);
        field(concat(side, "attributes"), objects->attributes);
        field(concat(side, "points"), objects->points);
        field(concat(side, "merge_gap"), objects->merge_gap);
    }
    field("in_pixels", data.in_pixels);
    field("domain", data.domain);
    field("latency_ms", data.latency_ms);
    field("notes", data.notes);
    field("warnings", data.warnings);
    field("remade_curves", data.remade_curves);
    field("known_overlaps", data.known_overlaps);
    field("unit", data.unit);
    field("every_unit", data.every_unit);
}

/// Version 1 had no names: it held these fields, in this order.
template <class Record>
constexpr std::string_view version_1_fields =
    "ids file pixels state conditions assumed_empty scored_time classes "
    "t.image t.label t.box t.score t.area t.role t.outline t.attributes t.points "
    "d.image d.label d.box d.score d.area d.role d.outline d.attributes d.points "
    "in_pixels domain d.merge_gap latency_ms notes warnings";

template <>
constexpr std::string_view version_1_fields<Options> =
    "iou distance inside nwd matching score protocol by size_edges where map ignore_classes "
    "min_count class_agnostic threads song_gap merge duration_edges band_edges convention collar "
    "skip_overlap segment event_collar event_share onset_only";

template <class Record>
Named<std::string> packed_fields(const Record& record) {
    Named<std::string> all;
    for_each_field(record, [&](std::string_view name, const auto& member) {
        Packer packer;
        packer(member);
        all.emplace_back(name, std::move(packer).bytes());
    });
    return all;
}

/// The fields that differ from a new record's. So an earlier release opens what uses nothing new.
template <class Record>
Named<std::string> set_fields(const Record& record) {
    static const Named<std::string> unset = packed_fields(Record());
    Named<std::string> all = packed_fields(record);
    std::erase_if(all, [](const auto& field) { return field.second == unset.at(field.first); });
    return all;
}

template <class Record>
Record unpack_record(Unpacker& unpacker) {
    Record record;
    const auto unpack_field = [&](std::string_view name, Unpacker& from) {
        bool known = false;
        for_each_field(record, [&](std::string_view own, auto& member) {
            if (own != name) return;
            from(member);
            known = true;
        });
        if (!known) throw Error("a later release saved '", name, "' here. Upgrade detmetrics");
    };
    if (unpacker.version == 1) {
        for (const std::string& name : split(version_1_fields<Record>, ' '))
            unpack_field(name, unpacker);
        return record;
    }
    Named<std::string> all;
    unpacker(all);
    for (const auto& [name, bytes] : all) {
        Unpacker own(bytes);
        unpack_field(name, own);
    }
    return record;
}

constexpr std::string_view evaluator_kind = "detmetrics.evaluator";
constexpr std::string_view result_kind = "detmetrics.result";

}  // namespace

std::string pack(const Collection& collection) {
    Packer packer;
    packer(evaluator_kind, packing_version, collection.named(), set_fields(collection.tables()));
    return std::move(packer).bytes();
}

void merge_packed(Collection& collection, std::string_view bytes, Repeats repeats) {
    for (Unpacker unpacker(bytes); !unpacker.rest().empty();) {
        unpacker.open(evaluator_kind);
        bool named = false;
        unpacker(named);
        collection.merge(unpack_record<Dataset>(unpacker), named, repeats);
    }
}

std::string pack(const Result& result) {
    Packer packer;
    packer(result_kind, packing_version, set_fields(result.data()), set_fields(result.settings),
           result.warnings);
    return std::move(packer).bytes();
}

Result unpack_result(std::string_view bytes) {
    Unpacker unpacker(bytes);
    unpacker.open(result_kind);
    bool prepared = true;
    if (unpacker.version == 1) unpacker(prepared);  // It held sounds as they were joined.
    auto data = unpack_record<Dataset>(unpacker);
    const auto options = unpack_record<Options>(unpacker);
    Result result = score(prepared ? std::move(data) : prepare(std::move(data), options), options);
    unpacker(result.warnings);
    return result;
}

}  // namespace detmetrics::io
