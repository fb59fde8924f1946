#include "io/formats/pictures/megadetector_records.hpp"

#include <utility>

#include "io/formats/pictures/coco_records.hpp"
#include "io/formats/pictures/video.hpp"

namespace detmetrics::io {
namespace {

/// MegaDetector's list of [category, confidence], or SpeciesNet's `classes` and `scores`.
Species best_species(json::value& value) {
    Species best;
    if (value.type() == json::json_type::array) {
        for (json::value entry : value.get_array()) {
            std::string name;
            std::optional<double> score;
            for (json::value part : entry.get_array()) {
                if (name.empty()) {
                    name = scalar_text(part);
                } else if (!score) {
                    score = number(part, "classifications");
                }
            }
            if (!score) throw Error("'classifications' must be a list of [category, confidence]");
            best.offer(name, *score);
        }
        return best;
    }
    for (json::field field : value.get_object()) {
        if (is(field, "class")) {
            best.name = scalar_text(field.value());
        } else if (is(field, "score")) {
            best.score = number(field.value(), "score");
        } else if (is(field, "classes")) {
            for (json::value name : field.value().get_array()) {
                if (best.name.empty()) best.name = scalar_text(name);
            }
        } else if (is(field, "scores")) {
            for (const double score : number_list(field.value(), "scores"))
                best.score = std::max(best.score, score);
        }
    }
    return best;
}

void parse_trap_detection(json::object detection, bool species, std::size_t record,
                          TrapFrame& frame) {
    Mark mark{.record = record};
    std::optional<std::array<double, 4>> box;
    std::optional<Index> in_frame;
    std::string_view name;
    Species raw;
    Species processed;
    bool corners = false;
    for (json::field field : detection) {
        if (is(field, "category")) {
            mark.label = scalar_text(field.value());
        } else if (is(field, "conf") || is(field, "confidence")) {
            corners = is(field, "confidence");
            mark.score = number(field.value(), "conf");
        } else if (is(field, "bbox")) {
            box = numbers<4>(field.value(), "bbox");
        } else if (is_null(field.value())) {
            continue;
        } else if (is(field, "label")) {
            name = scalar_text(field.value());
        } else if (is(field, "frame_number")) {
            in_frame = frame_number(number(field.value(), "frame_number"));
        } else if (is(field, "classifications") || is(field, "processed_classification")) {
            frame.classified = true;
            if (species) processed = best_species(field.value());
        } else if (is(field, "raw_classifications")) {
            frame.classified = true;
            if (species) raw = best_species(field.value());
        }
    }
    if (!box) throw Error("'bbox' is missing");
    if (!mark.score) throw Error("'conf' is missing");
    const Species& best = processed.name.empty() ? raw : processed;
    if (name == "whole_image_classification") {
        frame.of_whole_image = best;
        return;
    }
    // Repeat detection elimination turns the sign of what it takes for a rock or a branch.
    if (*mark.score < 0) {
        ++frame.suppressed;
        return;
    }
    const auto [a, b, c, d] = *box;
    if (!corners && std::ranges::max(*box) > largest_share) {
        throw Error("'bbox' holds pixel values, but beside 'conf' it is in shares of the image");
    }
    mark.box = corners ? Box::from_corners(a, b, c, d) : Box{a, b, c, d};
    (corners ? frame.in_pixels : frame.in_shares) = true;
    if (!name.empty()) mark.label = name;
    best.give_to(mark);
    frame.marks.push_back(std::move(mark));
    if (in_frame) frame.frame_of.push_back(*in_frame);
}

}  // namespace

void parse_trap_image(json::object& image, bool species, TrapFrame& frame) {
    bool& failed = frame.failed;
    for (json::field field : image) {
        json::value& value = field.value();
        if (is_null(value)) continue;
        if (is(field, "file") || is(field, "filepath")) {
            frame.name = scalar_text(value);
        } else if (is(field, "detections")) {
            frame.listed = true;
            std::size_t count = 0;
            for (json::value detection : value.get_array()) {
                ++count;
                located(
                    [&] { return concat("detection ", count); },
                    [&] { parse_trap_detection(detection.get_object(), species, count, frame); });
            }
        } else if (is(field, "width")) {
            frame.size.width = number(value, "width");
        } else if (is(field, "height")) {
            frame.size.height = number(value, "height");
        } else if (is(field, "failure")) {
            failed = true;
        } else if (is(field, "failures")) {
            for (json::value part : value.get_array()) {
                const std::string_view name = scalar_text(part);
                failed = failed || name == "DETECTOR" || (species && name == "CLASSIFIER");
            }
        } else if (is(field, "frames_processed")) {
            frame.processed.emplace();
            for (const double each : number_list(value, "frames_processed"))
                frame.processed->push_back(frame_number(each));
        } else if (is(field, "prediction")) {
            frame.classified = true;
            frame.of_whole_image.name = scalar_text(value);
        } else if (is(field, "prediction_score")) {
            frame.of_whole_image.score = number(value, "prediction_score");
        }
    }
    if (failed || !frame.listed) frame.state = ImageState::failed;
    if (failed) frame.marks.clear();
    for (Mark& mark : frame.marks) {
        if (species && mark.label == "animal") frame.of_whole_image.give_to(mark);
    }
}

}  // namespace detmetrics::io
