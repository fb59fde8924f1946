// Chooses the reader for a path.
#include <algorithm>
#include <array>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/metadata/class_names.hpp"

namespace detmetrics::io {
namespace {

struct Format {
    std::string_view name;
    Annotations (*read)(const Listing&, const ReadOptions&);
    bool file_per_image = false;
};

template <auto Read>
Annotations from_one_file(const Listing& listing, const ReadOptions& options) {
    return Read(listing.path, options);
}

constexpr auto formats = std::to_array<Format>({
    {"coco", from_one_file<read_coco>},
    {"voc", read_voc, true},
    {"yolo", read_text_labels, true},
    {"csv", from_one_file<read_csv>},
    {"text-xyxy", read_text_labels, true},
    {"text-xywh", read_text_labels, true},
    {"text-cxcywh", read_text_labels, true},
    {"coco-camera-traps", from_one_file<read_coco>},
    {"megadetector", from_one_file<read_megadetector>},
    {"megadetector-species", from_one_file<read_megadetector>},
    {"cvat", from_one_file<read_cvat>},
    {"labelme", read_labelme, true},
    {"label-studio", from_one_file<read_label_studio>},
    {"via", from_one_file<read_via>},
    {"raven", read_sound},
    {"audacity", read_sound},
    {"birdnet", read_sound},
    {"birdbox", read_sound},
    {"soundscape", read_sound},
    {"rttm", read_sound},
    {"dcase", read_sound},
});

}  // namespace

std::vector<std::string> format_names() {
    std::vector<std::string> names;
    names.reserve(formats.size());
    for (const Format& format : formats) names.emplace_back(format.name);
    return names;
}

Annotations read(const std::filesystem::path& path, const ReadOptions& options) {
    const auto named = [](std::string_view name) {
        return std::ranges::find(formats, name, &Format::name);
    };
    if (!options.format.empty() && named(options.format) == formats.end())
        throw unknown("format", options.format, format_names());
    const bool table = !options.csv.empty();
    Listing listing = table ? Listing{path} : list_files(path);
    std::string name = table ? "csv" : options.format;
    if (name.empty()) name = recognise(listing, options.side);
    const Format& format = *named(name == "text" ? "yolo" : name);
    if (options.shard != nullptr && !format.file_per_image) return {};
    Annotations annotations = format.read(listing, options);
    annotations.source = listing.path.string();
    if (annotations.format.empty()) annotations.format = name;
    annotations.shape = options.shape;
    tidy_classes(annotations);
    if (annotations.class_ids && annotations.class_names.unused() && !options.classes.empty())
        ClassNames(options.classes).apply(annotations);
    return annotations;
}

}  // namespace detmetrics::io
