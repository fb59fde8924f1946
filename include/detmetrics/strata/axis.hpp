// An axis sorts images, or objects, into named levels.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/columns.hpp"
#include "detmetrics/match/matcher.hpp"

namespace detmetrics::detail {

inline constexpr std::string_view missing_level = "(missing)";

struct Axis {
    std::vector<std::string> levels{};
    /// The level of each row, or `none`. An axis of images has only the first.
    std::vector<Index> images{};
    std::vector<Index> truths{};
    std::vector<Index> detections{};
    bool of_images = false;

    /// Adds the level `(missing)` if some row has no other.
    void add_missing_level() {
        const auto lacks = [](const std::vector<Index>& codes) {
            return std::ranges::find(codes, none) != codes.end();
        };
        if (lacks(images) || lacks(truths) || lacks(detections)) levels.emplace_back(missing_level);
    }

    [[nodiscard]] Index level_of_image(Index image) const {
        return images[image] == none ? size_of(levels) - 1 : images[image];
    }

    /// Takes out of `scope` the objects that are not at `level`.
    void narrow(Scope& scope, Index level) const {
        const bool missing = level + 1 == levels.size() && levels[level] == missing_level;
        const auto restrict = [&](std::vector<Member>& members, const std::vector<Index>& codes) {
            members.resize(codes.size(), Member::yes);
            const Member uncoded = missing ? Member::yes : Member::maybe;
            for (Index row = 0; row < codes.size(); ++row) {
                const Member coded = codes[row] == level ? Member::yes : Member::no;
                members[row] = std::min(members[row], codes[row] == none ? uncoded : coded);
            }
        };
        restrict(scope.truths, truths);
        restrict(scope.detections, detections);
    }
};

/// A column to split by, and its number of rows. Without a factor, every value is missing.
struct FactorRows {
    const Factor* factor;
    Index rows;
    std::vector<Index> Axis::* codes;
};

/// The axis whose levels are the values in use, in natural order, or the first factor's bins.
inline Axis axis_of(std::initializer_list<FactorRows> columns) {
    Axis axis{.of_images = columns.begin()->codes == &Axis::images};
    const Factor* const first = columns.begin()->factor;
    const bool ordered = first != nullptr && first->ordered;
    Dictionary values = ordered ? first->levels : Dictionary();
    for (const auto& [factor, rows, codes] : columns) {
        (axis.*codes).assign(rows, none);
        for (Index row = 0; factor != nullptr && row < rows; ++row) {
            const std::string_view value = (*factor)[row];
            if (!value.empty() && value != missing_level) (axis.*codes)[row] = values.intern(value);
        }
    }
    std::vector<Index> level_of(values.size());
    for (const Index value : ordered ? every_row(values.size()) : natural_order(values.names())) {
        level_of[value] = size_of(axis.levels);
        axis.levels.push_back(values[value]);
    }
    for (const FactorRows& column : columns) {
        for (Index& code : axis.*column.codes) code = code == none ? none : level_of[code];
    }
    axis.add_missing_level();
    return axis;
}

inline bool has_condition(const Images& images, std::string_view name) {
    return images.conditions.named(name) != nullptr || spelt_alike(name, "folder");
}

inline std::vector<std::string> condition_names(const Images& images) {
    std::vector<std::string> names;
    for (const auto& entry : images.conditions) names.push_back(entry.first);
    if (images.conditions.named("folder") == nullptr) names.emplace_back("folder");
    return names;
}

inline Factor folders_of(const Images& images) {
    Factor folders;
    for (Index image = 0; image < images.size(); ++image) {
        const std::string_view path = images.name(image);
        if (const auto slash = path.rfind('/'); slash != not_found)
            folders.set(image, path.substr(0, slash));
    }
    return folders;
}

/// A condition in any spelling, or "folder". If there is none, the Error calls it a `kind`.
inline Axis condition_axis(const Images& images, std::string_view name,
                           std::string_view kind = "condition") {
    if (!has_condition(images, name)) throw unknown(kind, name, condition_names(images));
    const Factor* factor = images.conditions.named(name);
    const Factor folders = factor == nullptr ? folders_of(images) : Factor();
    return axis_of({{factor == nullptr ? &folders : factor, images.size(), &Axis::images}});
}

inline Axis attribute_axis(const Dataset& data, std::string_view name) {
    return axis_of(
        {{data.truths.attributes.named(name), data.truths.size(), &Axis::truths},
         {data.detections.attributes.named(name), data.detections.size(), &Axis::detections}});
}

}  // namespace detmetrics::detail
