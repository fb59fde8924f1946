// The formats of labels on pictures, in the order in which a file is tried against them.
#include <array>

#include "io/formats/dialect.hpp"
#include "io/formats/formats.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

using Syntax = FileStart::Syntax;

/// These keys are COCO's, whatever else the file holds.
bool has_coco_keys(const FileStart& file) {
    return file.has_key("image_id") || file.has_key("file_name");
}

bool shows_label_studio(const FileStart& file) {
    if (file.has_key("from_name")) return true;
    if (!file.text.starts_with('[') || file.has_key("bbox")) return false;
    return file.has_key("original_width") ||
           (!has_coco_keys(file) && (file.has_key("data") || file.has_key("annotator")));
}

bool shows_via(const FileStart& file) {
    if (file.syntax == Syntax::lines) return file.has("region_shape_attributes");
    return !has_coco_keys(file) &&
           (file.has_key("_via_settings") || file.has_key("regions") || file.has_key("vid_list"));
}

bool shows_labelme(const FileStart& file) {
    return !has_coco_keys(file) && (file.has_key("shapes") || file.has_key("imageData"));
}

bool shows_megadetector(const FileStart& file) {
    return !has_coco_keys(file) &&
           (file.has_key("detection_categories") ||
            (file.has_key("file") && (file.has_key("detections") || file.has_key("failure"))));
}

bool shows_cvat(const FileStart& file) {
    return file.syntax == Syntax::xml && file.has("<annotations");
}

bool shows_voc(const FileStart& file) { return file.syntax == Syntax::xml; }

bool shows_yolo(const FileStart& file) {
    if (is_among(file.extension, {"yaml", "yml"})) return true;
    return file.syntax == Syntax::lines && !is_among(file.extension, {"csv", "tsv"}) &&
           starts_with_label_row(file.text);
}

constexpr auto dialects = std::to_array<Format>({
    {"label-studio", from_one_file<read_label_studio>, shows_label_studio},
    {"via", from_one_file<read_via>, shows_via},
    {"labelme", read_labelme, shows_labelme, "json"},
    {"megadetector", from_one_file<read_megadetector>, shows_megadetector},
    {"megadetector-species", from_one_file<read_megadetector>},
    {"cvat", from_one_file<read_cvat>, shows_cvat},
    {"voc", read_voc, shows_voc, "xml"},
    {"yolo", read_text_labels, shows_yolo, "txt"},
    {"text-xyxy", read_text_labels, nullptr, "txt"},
    {"text-xywh", read_text_labels, nullptr, "txt"},
    {"text-cxcywh", read_text_labels, nullptr, "txt"},
});

}  // namespace

std::span<const Format> picture_formats() { return dialects; }

}  // namespace detmetrics::io
