// The columns that no reader claimed, among which the join looks for a class, a score or a
// frequency.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

/// A column that is none of the usual ones, or a field of JSON. It has a value for each object.
struct SpareColumn {
    const Annotations* side = nullptr;
    std::string header{};
    const Factor* factor = nullptr;  ///< Null for the column that the reader took for the class.
    bool of_image = false;

    [[nodiscard]] Index code(Index row) const {
        if (factor == nullptr) return side->objects.label[row];
        return factor->codes[of_image ? side->objects.image[row] : row];
    }
    [[nodiscard]] const std::vector<std::string>& values() const {
        return factor == nullptr ? side->classes.names() : factor->levels.names();
    }
    /// Its distinct values, if all are numbers.
    [[nodiscard]] std::vector<double> numbers() const {
        std::vector<double> all;
        for (std::string text : values()) {
            std::ranges::replace(text, ',', '.');
            if (text.ends_with('%')) text.pop_back();
            const auto number = to_number(trimmed(text));
            if (!number && !means_nothing(text)) return {};
            if (number) all.push_back(*number);
        }
        return all;
    }
};

inline std::vector<SpareColumn> spare_columns(const Annotations& side) {
    std::vector<SpareColumn> columns;
    for (const Factors* factors : {&side.objects.attributes, &side.images.conditions}) {
        const bool of_image = factors == &side.images.conditions;
        for (const auto& [header, factor] : *factors) {
            if (factor.levels.size() > 0 && (!of_image || side.doubts.headers.find(header) != none))
                columns.push_back({&side, header, &factor, of_image});
        }
    }
    return columns;
}

inline bool has_header(const Annotations& side, std::string_view header) {
    const auto among = [key = header_key(header)](const Dictionary& headers) {
        return std::ranges::count(headers.names(), key, header_key) > 0;
    };
    return among(side.doubts.headers) ||
           std::ranges::any_of(side.doubts.taken,
                               [&](const auto& entry) { return among(entry.second); });
}

inline bool all_whole(const std::vector<double>& numbers) {
    return std::ranges::all_of(numbers, [](double number) { return number == std::floor(number); });
}

}  // namespace detmetrics::io
