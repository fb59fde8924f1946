// Label Studio's JSON and JSON-MIN exports: a list of tasks. Coordinates are percentages of the
// image, and a rectangle turns clockwise about its top left corner.
#include <algorithm>
#include <map>
#include <utility>

#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/parse/files.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

std::string percent_decoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        const bool escape = text[i] == '%' && i + 2 < text.size() &&
                            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        plain += escape ? static_cast<char>(byte) : text[i];
        if (escape) i += 2;
    }
    return plain;
}

/// The picture's own path, out of the address at which the server shows it.
std::string picture_path(std::string_view address) {
    if (const auto local = address.find("?d="); local != not_found) {
        return percent_decoded(address.substr(local + 3));
    }
    address = address.substr(0, address.find('?'));
    if (address.find("/upload/") != not_found) {
        // An upload gets eight hexadecimal digits and a dash in front of its name.
        address = file_name_of(address);
        if (address.find_first_not_of("0123456789abcdef") == 8 && address[8] == '-')
            address.remove_prefix(9);
    } else if (const auto scheme = address.find("://"); scheme != not_found) {
        address.remove_prefix(scheme + 3);
    }
    return percent_decoded(address);
}

void take_data(JsonNode data, Frame& frame) {
    for (const auto& [key, value] : data.members()) {
        const std::string path = picture_path(value.text());
        if (key == "image" || (frame.name.empty() && is_picture(path))) {
            frame.name = path;
        } else {
            frame.conditions.emplace_back(key, value.text());
        }
    }
    if (frame.name.empty()) throw Error("none of its data names a picture");
}

std::string first_text(JsonNode list) { return list.items().empty() ? "" : list.items()[0].text(); }

/// `sized` has the image's size, and `value` the shape.
void parse_region(JsonNode sized, JsonNode value, Mark& mark, Frame& frame) {
    frame.size = {sized["original_width"].number(), sized["original_height"].number()};
    const auto x = [&](double percent) { return percent * frame.size.width / 100; };
    const auto y = [&](double percent) { return percent * frame.size.height / 100; };
    for (const auto& [key, names] : value.members()) {
        if (key.ends_with("labels")) mark.label = first_text(names);
    }
    if (value["rle"].given()) throw Error("brush strokes cannot be read. Export them as COCO");
    if (value["points"].given()) {
        Ring ring = value["points"].points();
        for (Point& corner : ring) corner = {x(corner.x), y(corner.y)};
        mark.rings.clear();
        return mark.add_outline(std::move(ring));
    }
    const Point place{x(value["x"].number()), y(value["y"].number())};
    const double turn = value["rotation"].number_or(0);
    if (value["radiusX"].given()) {
        mark.set_ellipse(place, x(value["radiusX"].number()), y(value["radiusY"].number()), turn);
    } else if (value["height"].given()) {
        mark.set_turned({place.x, place.y, x(value["width"].number()), y(value["height"].number())},
                        turn, place);
    } else {
        mark.set_point(place);
    }
}

/// A region's shape, its labels and its choices may be separate results that share an id.
void parse_results(JsonNode annotation, Frame& frame) {
    std::map<std::string, std::size_t> regions;
    std::size_t count = 0;
    for (const JsonNode& result : annotation["result"].items()) {
        ++count;
        const JsonNode value = result["value"];
        const std::string id = result["id"].text();
        if (value["x"].given() || value["points"].given() || value["rle"].given()) {
            const std::size_t place =
                id.empty() ? frame.marks.size()
                           : regions.try_emplace(id, frame.marks.size()).first->second;
            if (place == frame.marks.size()) {
                frame.marks.push_back({.label = std::string(unnamed_class), .record = count});
            }
            Mark& mark = frame.marks[place];
            located([&] { return concat("result ", count); },
                    [&] { parse_region(result, value, mark, frame); });
            for (const JsonNode& score : {value["score"], result["score"]}) {
                if (score.given()) mark.score = score.number();
            }
        }
        if (!value["choices"].given()) continue;
        const auto region = regions.find(id);
        (region == regions.end() ? frame.conditions : frame.marks[region->second].attributes)
            .emplace_back(result["from_name"].text(), first_text(value["choices"]));
    }
}

/// In JSON-MIN, a task holds its data and its regions side by side.
void parse_short_task(JsonNode task, Frame& frame) {
    take_data(task, frame);
    for (const auto& member : task.members()) {
        for (const JsonNode& region : member.second.items()) {
            if (!region["original_width"].given()) continue;
            Mark& mark = frame.marks.emplace_back(
                Mark{.label = std::string(unnamed_class), .record = frame.marks.size() + 1});
            parse_region(region, region, mark, frame);
        }
    }
}

/// The one that is marked as ground truth, or else the newest. Skipped ones do not count.
std::vector<JsonNode> annotations_by_trust(JsonNode task, std::string_view key) {
    std::vector<JsonNode> all = task[key].items();
    if (all.empty() && key == "annotations") all = task["completions"].items();
    if (!std::ranges::all_of(all, &JsonNode::is_object)) {
        throw Error("'", key, "' holds only ids. Export the project with its ", key);
    }
    std::erase_if(all, [](const JsonNode& one) { return one["was_cancelled"].text() == "true"; });
    std::ranges::stable_sort(all, {}, [](const JsonNode& one) {
        return std::pair(one["ground_truth"].text() == "true", one["updated_at"].text());
    });
    return all;
}

}  // namespace

Annotations read_label_studio(const std::filesystem::path& path, const ReadOptions& options) {
    Collector collector(options);
    std::size_t repeated = 0;
    read_json(path.string(), read_text(path), [&](JsonNode root) {
        const std::vector<JsonNode> tasks = root.is_list() ? root.items() : std::vector{root};
        const bool predictions = options.side == Side::detections &&
                                 std::ranges::any_of(tasks, [](const JsonNode& task) {
                                     return !task["predictions"].items().empty();
                                 });
        const auto add_task = [&](JsonNode task) {
            Frame frame;
            if (task["data"].is_object()) {
                take_data(task["data"], frame);
                const auto all =
                    annotations_by_trust(task, predictions ? "predictions" : "annotations");
                if (all.size() > 1) ++repeated;
                if (all.empty()) frame.state = ImageState::unlabelled;
                if (!all.empty()) parse_results(all.back(), frame);
            } else {
                parse_short_task(task, frame);
            }
            collector.add(frame, "result");
        };
        for (std::size_t i = 0; i < tasks.size(); ++i) {
            located([&] { return concat("task ", i + 1); }, [&] { add_task(tasks[i]); });
        }
    });
    Annotations result = std::move(collector).finish(path.string());
    result.images.complete = true;
    if (repeated > 0) {
        result.notes.push_back(concat("took the ground-truth or newest annotation of ",
                                      counted(repeated, "image"), " with several"));
    }
    return result;
}

}  // namespace detmetrics::io
