// Chooses the reader for a path.
#include <algorithm>
#include <array>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/class_names.hpp"
#include "io/formats.hpp"
#include "io/sound.hpp"

namespace detmetrics::io {
namespace {

struct Format {
    std::string_view name;
    Annotations (*read)(const Listing&, const ReadOptions&);
};

template <auto Read>
Annotations from_one_file(const Listing& listing, const ReadOptions& options) {
    return Read(listing.path, options);
}

constexpr std::array formats{
    Format{"coco", from_one_file<read_coco>},
    Format{"voc", read_voc},
    Format{"yolo", read_text_labels},
    Format{"csv", from_one_file<read_csv>},
    Format{"text-xyxy", read_text_labels},
    Format{"text-xywh", read_text_labels},
    Format{"text-cxcywh", read_text_labels},
    Format{"cvat", from_one_file<read_cvat>},
    Format{"raven", read_sound},
    Format{"audacity", read_sound},
    Format{"birdnet", read_sound},
    Format{"birdbox", read_sound},
    Format{"soundscape", read_sound},
    Format{"rttm", read_sound},
    Format{"dcase", read_sound},
};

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
    Listing listing = list_files(path);
    const std::string name =
        options.format.empty() ? recognise(listing, options.side) : options.format;
    Annotations annotations = named(name == "text" ? "yolo" : name)->read(listing, options);
    annotations.source = listing.path.string();
    if (annotations.format.empty()) annotations.format = name;
    tidy_classes(annotations);
    if (annotations.class_ids && annotations.class_names.unused() && !options.classes.empty())
        ClassNames(options.classes).apply(annotations);
    return annotations;
}

}  // namespace detmetrics::io
