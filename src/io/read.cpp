// Chooses the reader for a path.
#include <array>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/formats.hpp"

namespace detmetrics::io {
namespace {

struct Format {
    std::string_view name;
    Annotations (*read)(const std::filesystem::path&, const ReadOptions&);
};

constexpr std::array formats{Format{"coco", read_coco}};

}  // namespace

std::vector<std::string> format_names() {
    std::vector<std::string> names;
    for (const Format& format : formats) names.emplace_back(format.name);
    return names;
}

Annotations read(const std::filesystem::path& path, const ReadOptions& options) {
    const std::string name = options.format.empty() ? "coco" : options.format;
    const auto format = std::ranges::find(formats, name, &Format::name);
    if (format == formats.end()) throw unknown("format", name, format_names());
    Annotations annotations = format->read(path, options);
    annotations.source = path.string();
    annotations.format = name;
    return annotations;
}

}  // namespace detmetrics::io
