// Chooses the reader for a path.
#include <algorithm>
#include <array>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/dialect.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/metadata/class_names.hpp"

namespace detmetrics::io {
namespace {

constexpr auto general_formats = std::to_array<Format>({
    {"coco", from_one_file<read_coco>},
    {"coco-camera-traps", from_one_file<read_coco>},
    {"csv", from_one_file<read_csv>},
    {"raven", read_sound},
    {"audacity", read_sound},
    {"birdnet", read_sound},
    {"birdbox", read_sound},
    {"soundscape", read_sound},
    {"rttm", read_sound},
    {"dcase", read_sound},
});

const std::vector<Format> formats = [] {
    std::vector<Format> all(picture_formats().begin(), picture_formats().end());
    all.insert(all.end(), general_formats.begin(), general_formats.end());
    return all;
}();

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

    Annotations annotations = format.read(listing, options);
    annotations.source = listing.path.string();
    if (annotations.format.empty()) annotations.format = name;
    annotations.objects.shape = options.shape;
    tidy_classes(annotations);
    if (annotations.classes.numbered && annotations.classes.meanings.unused() &&
        !options.classes.empty())
        ClassNames(options.classes).apply(annotations);
    return annotations;
}

}  // namespace detmetrics::io
