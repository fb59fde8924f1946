// Percentiles of the time that each stage takes for a picture.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/runtime/detector.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

inline constexpr std::array<std::size_t, 3> percentiles{50, 95, 99};

/// "decode_p50" to "total_p99", to the microsecond. Each is a time that some picture really took:
/// the shortest that the given share of the pictures did not exceed.
inline Named<double> latency_of(const std::vector<std::array<float, 4>>& pictures) {
    Named<double> latency;
    std::vector<float> times(pictures.size());
    for (std::size_t stage = 0; stage <= stage_names.size() && !times.empty(); ++stage) {
        const bool total = stage == stage_names.size();
        std::ranges::transform(pictures, times.begin(), [&](const auto& ms) {
            return total ? ms[0] + ms[1] + ms[2] + ms[3] : ms[stage];
        });
        std::ranges::sort(times);
        for (const std::size_t percent : percentiles) {
            const double time = times[(percent * times.size() + 99) / 100 - 1];
            latency.emplace_back(concat(total ? "total" : stage_names[stage], "_p", percent),
                                 std::round(time * 1000) / 1000);
        }
    }
    return latency;
}

}  // namespace detmetrics::runtime
