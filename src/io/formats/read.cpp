// Chooses the reader for a path.
#include <algorithm>
#include <array>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/dialect.hpp"
#include "io/formats/formats.hpp"
#include "io/metadata/class_names.hpp"

namespace detmetrics::io {
namespace {

bool shows_coco(const FileStart& file) {
    constexpr std::array keys{"annotations", "images",   "image_id", "categories",
                              "info",        "licenses", "bbox"};
    return std::ranges::any_of(keys, [&](const char* key) { return file.has_key(key); }) ||
           (file.text.starts_with('[') && !file.has("\""));
}

constexpr auto general_formats = std::to_array<Format>({
    {"coco", from_one_file<read_coco>, shows_coco},
    {"coco-camera-traps", from_one_file<read_coco>},
    {"ultralytics", from_one_file<read_coco>},
    {"csv", from_one_file<read_csv>},
    {"labels", from_one_file<read_csv>},
});

}  // namespace

std::span<const Format> all_formats() {
    static const std::vector<Format> formats = [] {
        std::vector<Format> all;
        for (const std::span<const Format> some :
             {presence_formats(), sound_formats(), picture_formats(),
              std::span<const Format>(general_formats)})
            all.insert(all.end(), some.begin(), some.end());
        return all;
    }();
    return formats;
}

std::vector<std::string> format_names() {
    std::vector<std::string> names;
    for (const Format& format : all_formats()) names.emplace_back(format.name);
    std::ranges::sort(names);
    return names;
}

const Format& format_named(std::string_view name) {
    const auto format = std::ranges::find(all_formats(), name, &Format::name);
    if (format == all_formats().end()) throw unknown("format", name, format_names());
    return *format;
}

std::string what_is_read() { return concat("It reads ", examples(format_names(), 99)); }

void name_classes(Annotations& side, const std::filesystem::path& names) {
    tidy_classes(side);
    // Ultralytics' numbers are not those of the names, so the join has to place them.
    if (side.classes.numbered && side.classes.meanings.unused() && !names.empty() &&
        side.format != "ultralytics")
        ClassNames(names).apply(side);
}

Annotations read(const std::filesystem::path& path, const ReadOptions& options) {
    const Format* stated = options.format.empty() ? nullptr : &format_named(options.format);
    Listing listing = options.csv.empty() ? list_files(path) : Listing{path, {}, {path.string()}};
    std::vector<std::string> passed_over;
    const Format& format = stated != nullptr && options.csv.empty()
                               ? *stated
                               : recognise(listing, options, passed_over);
    Annotations annotations = format.read(listing, options);
    annotations.source = listing.path.string();
    if (!passed_over.empty())
        annotations.notes.push_back(
            concat("passed over ", examples(passed_over), " in ", annotations.source));
    if (annotations.format.empty()) annotations.format = format.name;
    annotations.objects.shape = options.shape;

    name_classes(annotations, options.classes);
    return annotations;
}

}  // namespace detmetrics::io
