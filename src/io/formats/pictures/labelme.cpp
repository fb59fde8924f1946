// LabelMe: a JSON file per image, whose `shapes` have points in pixels.
#include <algorithm>
#include <cmath>
#include <utility>

#include "detmetrics/geometry/point.hpp"
#include "io/formats/collector.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/regions.hpp"
#include "io/parse/files.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

void parse_labelme_shape(JsonNode shape, Mark& mark) {
    mark.label = shape["label"].text();
    if (shape["score"].given()) mark.score = shape["score"].number();
    for (const auto& [name, flag] : shape["flags"].members())
        mark.attributes.emplace_back(name, flag.text());
    if (shape["difficult"].text() == "true") mark.role = Role::difficult;
    const std::vector<Ring> points{shape["points"].points()};
    const std::string kind = shape["shape_type"].text();
    if (kind == "rectangle" || kind == "mask") {
        // The two corners are in the order in which they were clicked.
        mark.box = bounds_of(points);
        if (kind == "mask") mark.form = Mark::Form::outline;
    } else if (kind == "point") {
        mark.set_point(points[0][0]);
    } else if (kind == "circle") {
        const double radius = std::sqrt(squared_distance(points[0].front(), points[0].back()));
        mark.set_ellipse(points[0].front(), radius, radius, 0);
    } else if (is_among(kind,
                        {"", "polygon", "rotation", "oriented_rectangle", "line", "linestrip"})) {
        mark.add_outline(points[0]);
    } else {
        throw Error("'", kind, "' is not a shape that can be scored");
    }
}

void parse_labelme(JsonNode root, Frame& frame) {
    if (!root["shapes"].is_list())
        throw Error("there is no 'shapes' list, so this is not a LabelMe file");
    frame.take_extension(root["imagePath"].text());
    frame.size = {root["imageWidth"].number_or(0), root["imageHeight"].number_or(0)};
    for (const auto& [name, flag] : root["flags"].members())
        frame.conditions.emplace_back(name, flag.text());
    std::vector<std::string> groups;
    for (const JsonNode& shape : root["shapes"].items()) {
        Mark& mark = frame.marks.emplace_back(Mark{.record = frame.marks.size() + 1});
        located([&] { return concat("shape ", mark.record); },
                [&] { parse_labelme_shape(shape, mark); });
        groups.push_back(shape["group_id"].text());
    }
    merge_groups(frame.marks, groups);
}

}  // namespace

Annotations read_labelme(const Listing& listing, const ReadOptions& options) {
    const std::vector<std::string> files = listing.with_extension("json");
    if (files.empty()) throw Error(listing.path.string(), ": there are no .json files in it");
    Collector collector(options);
    collector.add_files(listing, files, "shape", [](const File& file, Frame& frame) {
        read_json(file.name(), read_text(file), [&](JsonNode root) { parse_labelme(root, frame); });
    });
    return std::move(collector).finish(listing.path.string());
}

}  // namespace detmetrics::io
