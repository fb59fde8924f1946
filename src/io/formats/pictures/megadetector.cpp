// MegaDetector's two formats. The batch format is an object whose `images` have detections with
// `conf`, a category number and x, y, width and height in shares of the image. Microsoft's is a
// bare list whose detections have `confidence`, a category name and corners in pixels.
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/pictures/coco_records.hpp"
#include "io/parse/json_document.hpp"

namespace detmetrics::io {
namespace {

/// Keeps the numbers of species apart from those of categories.
constexpr std::string_view species_prefix = "species ";

struct TrapFrame : Frame {
    bool in_pixels = false;
    bool in_shares = false;
};

/// The list is of [category, confidence], best first.
std::string top_species(json::array classifications) {
    for (json::value entry : classifications) {
        for (json::value category : entry.get_array())
            return concat(species_prefix, scalar_text(category));
    }
    return {};
}

void parse_trap_detection(json::object detection, bool species, Mark& mark, TrapFrame& frame) {
    std::optional<std::array<double, 4>> box;
    std::string classified;
    bool corners = false;
    for (json::field field : detection) {
        if (is(field, "category")) {
            mark.label = scalar_text(field.value());
        } else if (is(field, "conf") || is(field, "confidence")) {
            corners = is(field, "confidence");
            mark.score = number(field.value(), "conf");
        } else if (is(field, "bbox")) {
            box = numbers<4>(field.value(), "bbox");
        } else if (species && is(field, "classifications") && !is_null(field.value())) {
            classified = top_species(field.value().get_array());
        }
    }
    if (!box) throw Error("'bbox' is missing");
    if (!mark.score) throw Error("'conf' is missing");
    const auto [a, b, c, d] = *box;
    if (!corners && std::ranges::max(*box) > largest_share) {
        throw Error("'bbox' holds pixel values, but beside 'conf' it is in shares of the image");
    }
    mark.box = corners ? Box::from_corners(a, b, c, d) : Box{a, b, c, d};
    (corners ? frame.in_pixels : frame.in_shares) = true;
    if (!classified.empty()) mark.label = classified;
}

void parse_trap_image(json::object& image, bool species, TrapFrame& frame) {
    bool listed = false;
    bool failed = false;
    for (json::field field : image) {
        json::value& value = field.value();
        if (is_null(value)) continue;
        if (is(field, "file")) {
            frame.name = scalar_text(value);
        } else if (is(field, "width")) {
            frame.size.width = number(value, "width");
        } else if (is(field, "height")) {
            frame.size.height = number(value, "height");
        } else if (is(field, "failure")) {
            failed = true;
        } else if (is(field, "detections")) {
            listed = true;
            for (json::value detection : value.get_array()) {
                Mark& mark = frame.marks.emplace_back(Mark{.record = frame.marks.size() + 1});
                located(
                    [&] { return concat("detection ", mark.record); },
                    [&] { parse_trap_detection(detection.get_object(), species, mark, frame); });
            }
        }
    }
    if (failed || !listed) frame.state = ImageState::failed;
}

}  // namespace

Annotations read_megadetector(const std::filesystem::path& path, const ReadOptions& options) {
    const bool species = options.format == "megadetector-species";
    JsonFile file(path, options.threads);
    Collector collector(options);
    bool in_pixels = false;
    bool in_shares = false;
    const auto read_images = [&] {
        file.records<TrapFrame>(
            "image",
            [&](auto& image, TrapFrame& frame) { parse_trap_image(image, species, frame); },
            [&](const TrapFrame& frame) {
                in_pixels = in_pixels || frame.in_pixels;
                in_shares = in_shares || frame.in_shares;
                if (in_pixels && in_shares) throw Error("the file mixes 'conf' and 'confidence'");
                collector.add(frame, "detection");
            });
    };
    std::map<std::string, std::string> names{{"1", "animal"}, {"2", "person"}, {"3", "vehicle"}};
    const auto read_names = [&](std::string_view prefix) {
        read_json(path.string(), file.text(), [&](JsonNode categories) {
            for (const auto& [key, name] : categories.members())
                names[concat(prefix, key)] = name.text();
        });
    };
    if (file.peek() == '[') {
        read_images();
    } else {
        file.members([&](const std::string& key) {
            if (key == "images") return read_images();
            if (key == "detection_categories") return read_names("");
            if (key == "classification_categories" && species) return read_names(species_prefix);
            file.skip();
        });
    }
    file.finish();

    Annotations result = std::move(collector).finish(path.string());
    if (in_pixels) names = {{"0", "animal"}, {"1", "person"}, {"2", "vehicle"}};
    std::erase_if(names, [](const auto& entry) { return entry.second.empty(); });
    Dictionary classes;
    for (const auto& entry : names) classes.intern(entry.second);
    for (Index& label : result.objects.label) {
        const auto named = names.find(result.classes[label]);
        label = classes.intern(named == names.end() ? result.classes[label] : named->second);
    }
    result.classes = {std::move(classes)};
    result.objects.normalised = in_shares;
    result.images.complete = true;
    return result;
}

}  // namespace detmetrics::io
