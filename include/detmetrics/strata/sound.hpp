// Sounds by duration and by frequency band. Each gets its bin as an attribute, so that the band
// outlives matching by time alone. Bins are half-open, as those of size are.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/geometry/time.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics::detail {

template <class Value>
Factor binned(const Objects& sounds, const std::vector<double>& edges, std::string_view unit,
              const Value& value_of) {
    Factor bins;
    bins.levels.intern(concat('<', edges.front(), unit));
    for (std::size_t i = 1; i < edges.size(); ++i)
        bins.levels.intern(concat(edges[i - 1], '-', edges[i], unit));
    bins.levels.intern(concat(">=", edges.back(), unit));
    for (Index row = 0; row < sounds.size(); ++row) {
        if (const std::optional<double> value = value_of(sounds.box[row]))
            bins.codes.set(
                row, static_cast<Index>(std::ranges::upper_bound(edges, *value) - edges.begin()));
    }
    return bins;
}

/// A sound's band is that of its middle frequency.
inline void bin_sounds(Objects& sounds, const std::vector<double>& seconds,
                       const std::vector<double>& hertz) {
    // A sound from 1.3 s to 2.3 s lasts a second, though the subtraction falls short.
    sounds.attributes["duration"] =
        binned(sounds, seconds, "s", [](const Box& box) { return box.width + instant; });
    sounds.attributes["band"] = binned(sounds, hertz, "Hz", [](const Box& box) {
        return has_frequencies(box) ? std::optional(box.centre().y) : std::nullopt;
    });
}

/// The axis "duration" or "band" of sounds that have been through `bin_sounds`.
inline Axis sound_axis(const Dataset& data, std::string_view name) {
    const Dictionary& levels = data.truths.attributes.find(name)->second.levels;
    const auto codes_of = [&](const Objects& sounds) {
        std::vector<Index> codes(sounds.size(), none);
        const auto bins = sounds.attributes.find(name);
        for (Index row = 0; bins != sounds.attributes.end() && row < sounds.size(); ++row)
            codes[row] = levels.find(bins->second[row]);
        return codes;
    };
    Axis axis{.levels = levels.names(),
              .truths = codes_of(data.truths),
              .detections = codes_of(data.detections)};
    axis.add_missing_level();
    return axis;
}

}  // namespace detmetrics::detail
