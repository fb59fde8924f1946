// The VGG Image Annotator, versions 1 and 2: a project, its JSON export, or its CSV export.
// Coordinates are pixels. The class is whichever region attribute the user made for it.
#include <algorithm>
#include <numbers>
#include <utility>

#include "io/formats/collector.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/regions.hpp"
#include "io/parse/files.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {
namespace {

/// A checkbox's value is an object of the options that are ticked.
Fields via_fields(JsonNode attributes) {
    Fields fields;
    for (const auto& [name, value] : attributes.members()) {
        std::string text = value.text();
        for (const auto& [option, ticked] : value.members()) {
            if (ticked.text() == "true") text += concat(text.empty() ? "" : "+", option);
        }
        fields.emplace_back(name, text);
    }
    return fields;
}

void parse_via_shape(JsonNode shape, Mark& mark) {
    const std::string kind = shape["name"].text();
    const auto at = [&](std::string_view key) { return shape[key].number(); };
    if (kind == "rect") {
        mark.box = {at("x"), at("y"), at("width"), at("height")};
    } else if (kind == "point") {
        mark.set_point({at("cx"), at("cy")});
    } else if (kind == "circle") {
        mark.set_ellipse({at("cx"), at("cy")}, at("r"), at("r"), 0);
    } else if (kind == "ellipse") {
        mark.set_ellipse({at("cx"), at("cy")}, at("rx"), at("ry"),
                         shape["theta"].number_or(0) * 180 / std::numbers::pi);
    } else if (kind == "polygon" || kind == "polyline") {
        const std::vector<JsonNode> xs = shape["all_points_x"].items();
        const std::vector<JsonNode> ys = shape["all_points_y"].items();
        if (xs.size() != ys.size())
            throw Error("'all_points_x' and 'all_points_y' differ in length");
        std::vector<double> coordinates;
        for (std::size_t i = 0; i < xs.size(); ++i)
            coordinates.insert(coordinates.end(), {xs[i].number(), ys[i].number()});
        mark.add_outline(ring_of(coordinates));
    } else {
        throw Error("'", kind, "' is not a shape that can be scored");
    }
}

std::vector<Frame> via_json_frames(const std::string& source, const std::string& text) {
    std::vector<Frame> frames;
    read_json(source, text, [&](JsonNode root) {
        if (root["project"].given() && root["metadata"].given()) {
            throw Error(
                "this is a project of VIA 3, which cannot be read. Export it as VIA 2 or COCO");
        }
        if (!root.is_object()) throw Error("expected VIA's images, by name, in { }");
        const JsonNode images =
            root["_via_img_metadata"].given() ? root["_via_img_metadata"] : root;
        for (const auto& entry : images.members()) {
            const JsonNode image = entry.second;
            if (!image["regions"].is_list() && !image["regions"].is_object())
                throw Error("'", entry.first,
                            "' has no 'regions', so it is not one of VIA's images");
            Frame& frame =
                frames.emplace_back(Frame{.name = image["filename"].text(),
                                          .conditions = via_fields(image["file_attributes"])});
            std::vector<JsonNode> regions = image["regions"].items();
            for (const auto& numbered : image["regions"].members())
                regions.push_back(numbered.second);
            for (const JsonNode& region : regions) {
                Mark& mark = frame.marks.emplace_back(
                    Mark{.attributes = via_fields(region["region_attributes"]),
                         .record = frame.marks.size() + 1});
                located([&] { return concat(frame.name, ", region ", mark.record); },
                        [&] { parse_via_shape(region["shape_attributes"], mark); });
            }
        }
    });
    return frames;
}

/// Three of its columns hold JSON.
std::vector<Frame> via_csv_frames(const std::string& source, std::string text) {
    const auto is_shapes = [](std::string_view name) {
        return header_key(name) == "regionshapeattributes";
    };
    Table table(source, std::move(text),
                [&](const Table::Row& row) { return std::ranges::any_of(row, is_shapes); });
    const auto cell = [&](std::string_view key) {
        const auto column = std::ranges::find(table.header(), key, header_key);
        if (column == table.header().end()) throw Error(source, ": there is no column ", key);
        return std::string(table.row()[static_cast<std::size_t>(column - table.header().begin())]);
    };
    std::vector<Frame> frames;
    Dictionary names;
    while (table.next()) {
        const Index image = names.intern(cell("filename"));
        if (image == frames.size()) frames.push_back({.name = names[image]});
        Frame& frame = frames[image];
        Mark mark{.record = frame.marks.size() + 1};
        read_json(table.place(), cell("fileattributes"),
                  [&](JsonNode node) { frame.conditions = via_fields(node); });
        read_json(table.place(), cell("regionattributes"),
                  [&](JsonNode node) { mark.attributes = via_fields(node); });
        read_json(table.place(), cell("regionshapeattributes"), [&](JsonNode shape) {
            if (!shape.members().empty()) parse_via_shape(shape, frame.marks.emplace_back(mark));
        });
    }
    return frames;
}

/// Gives `scored` marks their scores, and returns the names of the other attributes in use.
Dictionary take_via_scores(std::vector<Frame>& frames, const std::string& source, bool scored) {
    Dictionary others;
    for (Frame& frame : frames) {
        for (Mark& mark : frame.marks) {
            for (const auto& field : mark.attributes) {
                if (field.second.empty()) continue;
                if (!is_among(header_key(field.first), {"score", "confidence"})) {
                    others.intern(field.first);
                } else if (scored) {
                    mark.score = located([&] { return concat(source, ", ", frame.name); },
                                         [&] { return parse_number(field.second, field.first); });
                }
            }
        }
    }
    return others;
}

}  // namespace

Annotations read_via(const std::filesystem::path& path, const ReadOptions& options) {
    std::string source = path.string();
    std::string text = read_text(path);
    std::vector<Frame> frames = trimmed(text).find_first_of("{[") == 0
                                    ? via_json_frames(source, text)
                                    : via_csv_frames(source, std::move(text));
    const Dictionary candidates = take_via_scores(frames, source, options.side == Side::detections);
    Collector collector(options);
    take_classes_from_attribute(frames, candidates, source, options,
                                collector.annotations().doubts);
    for (const Frame& frame : frames)
        collector.add(frame, "region", concat(source, ", ", frame.name));
    Annotations result = std::move(collector).finish(source);
    result.images.complete = true;
    return result;
}

}  // namespace detmetrics::io
