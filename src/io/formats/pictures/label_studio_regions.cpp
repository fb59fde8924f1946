#include "io/formats/pictures/label_studio_regions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace detmetrics::io {
namespace {

bool has_shape(JsonNode value) {
    for (const std::string_view key : {"rle", "imageDataURL"}) {
        if (value[key].given()) throw Error("brush strokes cannot be read. Export them as COCO");
    }
    for (const std::string_view key : {"sequence", "vertices"}) {
        if (value[key].given()) throw Error("a region with '", key, "' cannot be read");
    }
    return value["x"].given() || value["points"].given();
}

void parse_studio_shape(JsonNode value, ImageSize size, Mark& mark) {
    const double turn = value["rotation"].number_or(0);
    if (!size.known() && std::fmod(turn, 360) != 0)
        throw Error("a turned region needs 'original_width' and 'original_height'");
    if (!size.known()) size = {1, 1};
    const auto x = [&](double percent) { return percent * size.width / 100; };
    const auto y = [&](double percent) { return percent * size.height / 100; };
    if (value["points"].given()) {
        Ring ring = value["points"].points();
        for (Point& corner : ring) corner = {x(corner.x), y(corner.y)};
        return mark.add_outline(std::move(ring));
    }
    const Point place{x(value["x"].number()), y(value["y"].number())};
    if (value["radiusX"].given()) {
        mark.set_ellipse(place, x(value["radiusX"].number()), y(value["radiusY"].number()), turn);
    } else if (value["height"].given()) {
        mark.set_turned({place.x, place.y, x(value["width"].number()), y(value["height"].number())},
                        turn, place);
    } else {
        mark.set_point(place);
    }
}

/// The first of a list. Of a taxonomy's path, its end.
std::string first_choice(JsonNode list) {
    const std::vector<JsonNode> items = list.items();
    if (items.empty()) return {};
    const std::vector<JsonNode> path = items[0].items();
    return (path.empty() ? items[0] : path.back()).text();
}

void take_answers(const StudioResult& result, Fields& fields, StudioFacts* facts) {
    for (const auto& [key, answers] : result.value.members()) {
        const bool labels = key.ends_with("labels") || key == "taxonomy";
        const std::string answer = labels || key == "choices" ? first_choice(answers) : "";
        if (answer.empty()) continue;
        if (labels && facts != nullptr) {
            const auto labelled = [&](const auto& field) {
                return facts->labelling.find(field.first) != none;
            };
            facts->two_controls = facts->two_controls || std::ranges::any_of(fields, labelled);
            facts->labelling.intern(result.control);
            if (answers.items().size() > 1) ++facts->two_labels;
        }
        fields.emplace_back(result.control, answer);
    }
}

}  // namespace

void add_studio_regions(const std::vector<StudioResult>& results, Frame& frame,
                        StudioFacts& facts) {
    for (const StudioResult& result : results) {
        // A region that was drawn before its picture had loaded has a size of 1.
        const ImageSize size{result.whole["original_width"].number_or(0),
                             result.whole["original_height"].number_or(0)};
        if (size.width > 1 && size.height > 1) frame.size = size;
        if (result.whole["item_index"].number_or(0) > 0)
            throw Error("it has regions on several pictures, and a task can be read as only one");
    }
    // A region's shape, labels and choices are separate results. They share an id or, in JSON-MIN,
    // only their place: so the nth of a control's results at one place is of the nth region there.
    std::map<std::string, std::size_t> regions;
    std::map<std::pair<std::string, std::string>, std::size_t> repeats;
    const auto add = [&](const StudioResult& result, std::size_t count) {
        Mark shape{.record = count};
        std::string id = result.region;
        if (has_shape(result.value)) {
            parse_studio_shape(result.value, frame.size, shape);
            if (id.empty()) {
                id = concat(shape.box.x, ' ', shape.box.y, ' ', shape.box.width, ' ',
                            shape.box.height);
                id += concat(' ', repeats[{id, result.control}]++);
            }
            // Models' ids are not always distinct.
            const auto [known, fresh] = regions.try_emplace(id, frame.marks.size());
            if (fresh || frame.marks[known->second].box != shape.box) {
                known->second = frame.marks.size();
                frame.marks.push_back(std::move(shape));
            }
        }
        const auto region = regions.find(id);
        if (region == regions.end()) return take_answers(result, frame.conditions, nullptr);
        Mark& mark = frame.marks[region->second];
        take_answers(result, mark.attributes, &facts);
        for (const JsonNode& score : {result.value["score"], result.whole["score"]}) {
            if (score.given()) mark.score = score.number();
        }
    };
    for (std::size_t i = 0; i < results.size(); ++i)
        located([&] { return concat("result ", i + 1); }, [&] { add(results[i], i + 1); });
}

}  // namespace detmetrics::io
