// How to score sound. The fields mirror the options of `detmetrics evaluate`.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "detmetrics/audio/timeline.hpp"
#include "detmetrics/core/error.hpp"

namespace detmetrics {

struct SoundOptions {
    TimelineRules timeline{};
    /// Merges the detections of a class that lie at most this many seconds apart. By default only
    /// those that a file declares to be pieces from overlapping clips are merged.
    std::optional<double> song_gap{};
    bool merge = true;                                       ///< If false, not even those are.
    std::vector<double> duration_edges{0.5, 1, 2, 4};        ///< In seconds.
    std::vector<double> band_edges{2000, 4000, 6000, 8000};  ///< In Hz.

    void validate() const {
        const auto require = [](std::string_view name, double value, double least) {
            if (!(value >= least && value <= detail::largest_coordinate))
                throw Error("the ", name, " must be ", least, " or more, not ", value);
        };
        require("song gap", song_gap.value_or(0), 0);
        require("collar", timeline.collar, 0);
        require("segment", timeline.segment, 0.001);
        require("event collar", timeline.event_collar, 0);
        require("event share", timeline.event_share, 0);
        if (song_gap && !merge) throw Error("a song gap is given, but merging is turned off");
        for (const std::vector<double>* edges : {&duration_edges, &band_edges}) {
            for (const double edge : *edges) require("edge of a bin", edge, 0);
            if (edges->empty() ||
                std::ranges::adjacent_find(*edges, std::greater_equal{}) != edges->end())
                throw Error("edges must be rising, but they are ", detail::examples(*edges, 12));
        }
    }
};

}  // namespace detmetrics
