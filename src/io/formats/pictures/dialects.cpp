// The formats of labels on pictures, in the order in which a file is tried against them.
#include <array>

#include "io/formats/dialect.hpp"
#include "io/formats/pictures/geojson.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/text/label_rows.hpp"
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
    if (!file.text.starts_with('[')) return false;
    // A project may call its fields anything, but these are the tool's own.
    if (file.has_key("rectanglelabels") || file.has_key("polygonlabels") ||
        (file.has_key("annotation_id") && file.has_key("lead_time")))
        return true;
    if (file.has_key("bbox")) return false;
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

bool shows_speciesnet(const FileStart& file) {
    return file.has_key("predictions") && file.has_key("filepath");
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

constexpr auto benchmarks = std::to_array<std::string_view>({"dota", "visdrone", "kitti", "mot"});

template <std::size_t Number>
constexpr Format benchmark{
    benchmarks[Number],
    [](const Listing& listing, const ReadOptions& options) {
        return read_benchmark(benchmarks[Number], listing, options);
    },
    [](const FileStart& file) { return shows_benchmark(benchmarks[Number], file); }, "txt"};

constexpr auto dialects = std::to_array<Format>({
    {"geojson", from_one_file<read_geojson>, shows_geojson},
    {"label-studio", from_one_file<read_label_studio>, shows_label_studio},
    {"via", from_one_file<read_via>, shows_via},
    {"labelme", read_labelme, shows_labelme, "json"},
    {"megadetector", from_one_file<read_megadetector>, shows_megadetector},
    {"megadetector-species", from_one_file<read_megadetector>},
    {"speciesnet", from_one_file<read_megadetector>, shows_speciesnet},
    {"speciesnet-species", from_one_file<read_megadetector>},
    {"cvat", from_one_file<read_cvat>, shows_cvat},
    {"voc", read_voc, shows_voc, "xml"},
    benchmark<0>,
    benchmark<1>,
    benchmark<2>,
    benchmark<3>,
    {"yolo", read_text_labels, shows_yolo, "txt"},
    {"yolo-pose", read_text_labels, nullptr, "txt"},
    {"yolo-segment", read_text_labels, nullptr, "txt"},
    {"text-xyxy", read_text_labels, nullptr, "txt"},
    {"text-xywh", read_text_labels, nullptr, "txt"},
    {"text-cxcywh", read_text_labels, nullptr, "txt"},
});

}  // namespace

std::span<const Format> picture_formats() { return dialects; }

}  // namespace detmetrics::io
