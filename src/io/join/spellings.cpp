// Names that differ only by case, spacing or Unicode form are one, unless the files show otherwise.
#include <algorithm>
#include <map>

#include "io/join/image_finder.hpp"
#include "io/join/join.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

void merge_image_spellings(Annotations& side, const Annotations& other) {
    Images& images = side.images;
    const auto plain = [](const std::string& name) {
        return std::ranges::none_of(name, [](char c) {
            return (c >= 'A' && c <= 'Z') || static_cast<signed char>(c) <= ' ';
        });
    };
    if (!side.doubts.taken.contains("image") || std::ranges::all_of(images.ids.names(), plain))
        return;
    Dictionary keys;
    std::vector<Index> first_of;
    std::vector<Index> same_as(images.size());
    for (Index image = 0; image < images.size(); ++image) {
        const Index key = keys.intern(spelling_key(images.ids[image]));
        if (key == first_of.size()) first_of.push_back(image);
        same_as[image] = first_of[key];
    }
    if (keys.size() == images.size()) return;
    std::map<std::string, int> others;
    for (Index image = 0; image < other.images.size(); ++image)
        ++others[spelling_key(without_extension(portable_path(other.images.name(image))))];
    Images merged;
    for (Index image = 0; image < images.size(); ++image) {
        const bool apart = same_as[image] == image ||
                           others[spelling_key(without_extension(images.ids[image]))] > 1;
        same_as[image] =
            apart ? merged.append(images, image, images.ids[image]) : same_as[same_as[image]];
    }
    for (Index& image : side.objects.image) image = same_as[image];
    for (auto& entry : side.doubts.boxless) entry.first = same_as[entry.first];
    images = std::move(merged);
}

void merge_level_spellings(Factors& factors, const Join& join) {
    constexpr Index most_levels = 10'000;  // With more, it is a column of ids or measurements.
    for (auto& [name, factor] : factors) {
        if (factor.levels.size() > most_levels ||
            join.truth.doubts.condition_keys.find(name) != none)
            continue;
        std::map<std::string, std::string> spellings;
        for (const std::string& filter : join.options.where) {
            if (!spelt_alike(name, filter.substr(0, filter.find_first_of("!=")))) continue;
            for (const std::string& value : split(filter.substr(filter.find('=') + 1), ','))
                spellings.try_emplace(spelling_key(value), value);
        }
        Dictionary levels;
        std::vector<Index> moved_to;
        for (const std::string& level : factor.levels.names())
            moved_to.push_back(levels.intern(
                spellings.try_emplace(spelling_key(level), composed(level)).first->second));
        if (levels.size() < factor.levels.size()) {
            for (Index& code : factor.codes.stored()) code = code == none ? none : moved_to[code];
        }
        factor.levels = std::move(levels);
    }
}

}  // namespace detmetrics::io
