// Overlapping tiles that cover a frame.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {

/// The tiles are spread evenly, so all have one size and none overlaps by less than was asked.
struct Tiling {
    Tiling(Size whole, Size wanted, double share)
        : frame(whole),
          tile{std::min(wanted.width, whole.width), std::min(wanted.height, whole.height)},
          overlap(share * std::min(wanted.width, wanted.height)) {
        for (const int y : starts(frame.height, tile.height, share)) {
            for (const int x : starts(frame.width, tile.width, share))
                windows.push_back({x, y, tile});
        }
    }

    Size frame;
    Size tile;
    double overlap;  ///< In pixels. Anything smaller is whole in some tile.
    std::vector<Window> windows;

private:
    static std::vector<int> starts(int length, int side, double share) {
        const std::int64_t room = length - side;
        const auto step = std::max<std::int64_t>(1, side - std::lround(share * side));
        const std::int64_t steps = (room + step - 1) / step;
        std::vector<int> all{0};
        for (std::int64_t i = 1; i <= steps; ++i) all.push_back(static_cast<int>(i * room / steps));
        return all;
    }
};

}  // namespace detmetrics::runtime
