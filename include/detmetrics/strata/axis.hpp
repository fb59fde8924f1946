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

/// The axis whose levels are the values in use of a condition or an attribute, in natural order.
inline Axis factor_axis(const Dataset& data, std::string_view name, bool of_images) {
    Axis axis{.of_images = of_images};
    Dictionary values;
    const auto encode = [&](const Factors& factors, Index rows) {
        std::vector<Index> codes(rows, none);
        const auto found = factors.find(name);
        for (Index row = 0; found != factors.end() && row < rows; ++row) {
            const std::string_view value = found->second[row];
            if (!value.empty() && value != missing_level) codes[row] = values.intern(value);
        }
        return codes;
    };
    if (of_images) {
        axis.images = encode(data.images.conditions, data.images.size());
    } else {
        axis.truths = encode(data.truths.attributes, data.truths.size());
        axis.detections = encode(data.detections.attributes, data.detections.size());
    }
    std::vector<Index> level_of(values.size());
    for (const Index value : natural_order(values.names())) {
        level_of[value] = size_of(axis.levels);
        axis.levels.push_back(values[value]);
    }
    for (auto* codes : {&axis.images, &axis.truths, &axis.detections}) {
        for (Index& code : *codes) code = code == none ? none : level_of[code];
    }
    axis.add_missing_level();
    return axis;
}

}  // namespace detmetrics::detail
