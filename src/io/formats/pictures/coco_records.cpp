#include "io/formats/pictures/coco_records.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/geometry/shape.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

std::int64_t whole_number(double value, std::string_view name) {
    if (value != std::floor(value) || std::abs(value) > 0x1p53) {
        throw Error("'", name, "' holds ", value, ", which is not a whole number");
    }
    return static_cast<std::int64_t>(value);
}

[[gnu::flatten]] Mask parse_run_lengths(json::object object) {
    std::optional<std::array<double, 2>> size;
    std::string code;
    std::vector<std::int64_t> lengths;
    for (json::field field : object) {
        json::value& value = field.value();
        if (is(field, "size")) {
            size = numbers<2>(value, "size");
        } else if (is(field, "counts") && value.type() == json::json_type::string) {
            code = std::string_view(value.get_string());
        } else if (is(field, "counts")) {
            for (const double length : number_list(value, "counts")) {
                lengths.push_back(whole_number(length, "counts"));
            }
        }
    }
    if (!size) throw Error("the segmentation has no 'size'");
    const std::int64_t height = whole_number((*size)[0], "size");
    const std::int64_t width = whole_number((*size)[1], "size");
    return lengths.empty() ? Mask(height, width, std::move(code))
                           : Mask::from_lengths(height, width, lengths);
}

/// A list of polygons or, as some tools write it, one bare polygon.
std::vector<Ring> parse_polygons(json::array list) {
    std::vector<Ring> rings;
    std::vector<double> bare;
    for (json::value part : list) {
        if (part.type() != json::json_type::array) {
            bare.push_back(number(part, "segmentation"));
        } else if (const auto coordinates = number_list(part, "segmentation");
                   !coordinates.empty()) {
            rings.push_back(ring_of(coordinates));
        }
    }
    if (!bare.empty()) rings.push_back(ring_of(bare));
    return rings;
}

/// The third number of a detection's point counts for nothing, so it is not converted.
[[gnu::flatten]] std::vector<double> parse_triples(json::value& value, bool truth) {
    json::array list;
    if (value.get(list) != simdjson::SUCCESS) throw Error("'keypoints' must be a list of numbers");
    std::vector<double> triples;
    triples.reserve(3 * coco_sigmas.size());
    for (json::value element : list)
        triples.push_back(truth || triples.size() % 3 != 2 ? number(element, "keypoints") : 1);
    return triples;
}

void parse_segmentation(json::value& value, ObjectRecord& record) {
    if (value.type() == json::json_type::object) {
        record.outline = outline_of(parse_run_lengths(value.get_object()));
    } else if (value.type() != json::json_type::array) {
        throw Error("'segmentation' must be a list of polygons, or run-length 'counts'");
    } else {
        record.drawn = parse_polygons(value.get_array());
    }
}

}  // namespace

ObjectParser::ObjectParser(const ReadOptions& options)
    : truth_(options.side == Side::truth),
      trust_areas_(truth_ || options.trust_areas),
      outlines_(keeps_outlines(options.shape)),
      keypoints_(options.shape == ShapeKind::keypoints),
      plain_(options.format == "coco"),
      sigmas_(options.sigmas) {}

void ObjectParser::parse_rare_field(json::field& field, ObjectRecord& record) const {
    json::value& value = field.value();
    if (is(field, "id") || is_null(value)) return;
    if (is(field, "segmentation")) {
        record.segmented = true;
        if (outlines_) parse_segmentation(value, record);
    } else if (is(field, "area")) {
        record.area = number(value, "area");
    } else if (is(field, "iscrowd")) {
        if (flag(value, "iscrowd")) record.role = Role::crowd;
    } else if (is(field, "ignore")) {
        if (flag(value, "ignore") && record.role != Role::crowd) record.role = Role::ignore;
    } else if (is(field, "difficult")) {
        const bool difficult = flag(value, "difficult");
        if (difficult && record.role == Role::object) record.role = Role::difficult;
        record.attributes.emplace_back("difficult", difficult ? "1" : "0");
    } else if (is(field, "keypoints")) {
        record.posed = true;
        if (keypoints_) record.triples = parse_triples(value, truth_);
    } else if (is(field, "point")) {
        const auto point = numbers<2>(value, "point");
        record.point = point && !record.box;
        if (record.point) record.box = bounds(Point{(*point)[0], (*point)[1]});
    } else if (is(field, "bbox_relative")) {
        const auto box = numbers<4>(value, "bbox_relative");
        record.relative = box && !record.box;
        if (record.relative) record.box = {(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
    } else if (is(field, "confidence") || is(field, "conf")) {
        if (!record.score) record.score = number(value, "confidence");
    } else if (is(field, "attributes") && !plain_) {
        parse_cvat_attributes(field, record);
    } else {
        record.attributes.add(field);
    }
}

/// CVAT's export keeps there what COCO has no place for.
void ObjectParser::parse_cvat_attributes(json::field& field, ObjectRecord& record) {
    const std::size_t first = record.attributes.size();
    record.attributes.add(field);
    for (auto& [name, value] : std::span(record.attributes).subspan(first)) {
        if (name == "track_id") name = "track";
        if (name != "rotation" || !to_number(value)) continue;
        record.turn = std::fmod(parse_number(std::exchange(value, {}), name), 360);
    }
}

void ObjectParser::turn_box(ObjectRecord& record) const {
    if (!record.box || record.point || record.relative || record.outline || !record.drawn.empty())
        return;
    validate(*record.box);
    std::vector<Ring> rings{turned(ring_of(*record.box), record.turn, record.box->centre())};
    record.box = bounds_of(rings);
    if (outlines_) record.drawn = std::move(rings);
}

/// As in pycocotools, a detection's size is that of its `bbox`, and without one that of its shape.
void ObjectParser::parse_shape(json::object& object, ObjectRecord& record) const {
    if (!truth_ && record.box && record.area < 0) record.area = area(*record.box);
    if (keypoints_ && !record.posed) throw Error("'keypoints' is missing");
    if (keypoints_) return make_pose(record);
    if (record.segmented && !outlines_) {
        object.reset();
        json::value value = object.find_field("segmentation");
        parse_segmentation(value, record);
    }
    if (const Mask* mask = shape_in<Mask>(record.outline.get())) {
        record.box = bounds(*mask);
        if (record.area < 0) record.area = area(*mask);
    } else if (!record.drawn.empty()) {
        record.box = bounds_of(record.drawn);
    }
    if (outlines_) return;
    record.outline.reset();
    record.drawn.clear();
}

void ObjectParser::make_pose(ObjectRecord& record) const {
    Keypoints shape = Keypoints::from_triples(std::exchange(record.triples, {}), sigmas_, truth_,
                                              record.box, record.area);
    record.area = shape.area;
    if (shape.blank() && record.role != Role::crowd) record.role = Role::blank;
    record.box = bounds(shape);
    record.outline = outline_of(std::move(shape));
}

void parse_image(json::object& object, ImageRecord& record) {
    for (json::field field : object) {
        json::value& value = field.value();
        if (is_null(value) || is(field, "coco_url") || is(field, "flickr_url")) continue;
        if (is(field, "id")) {
            record.id = JsonId(value);
        } else if (is(field, "file_name")) {
            record.file = scalar_text(value);
        } else if (is(field, "width")) {
            record.size.width = number(value, "width");
        } else if (is(field, "height")) {
            record.size.height = number(value, "height");
        } else if (is(field, "failure")) {
            record.failed = true;
        } else {
            record.conditions.add(field);
        }
    }
    if (!record.id.given()) throw Error("'id' is missing");
}

void parse_category(json::object& object, CategoryRecord& record) {
    for (json::field field : object) {
        if (is(field, "id")) record.id = JsonId(field.value());
        if (is(field, "name")) record.name = trimmed(scalar_text(field.value()));
    }
    if (!record.id.given()) throw Error("'id' is missing");
}

}  // namespace detmetrics::io
