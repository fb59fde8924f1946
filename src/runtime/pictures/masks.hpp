// Mask R-CNN's probabilities become runs of the picture's pixels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/geometry/run_length.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {

/// The pixels of a picture `height` high at which `plane` is above one half. `plane` and `box` are
/// in the model's input. Only the box is searched, and a rim in which torchvision also paints.
inline std::vector<PixelRun> cut_mask(std::span<const float> plane, const Box& box,
                                      const Placement& placement, std::int64_t height) {
    const auto& [source, target, input, scale] = placement;
    const double rim = 2 + std::max(box.width, box.height) / 14;
    const Box searched =
        placement.in_picture({box.x - rim, box.y - rim, box.width + 2 * rim, box.height + 2 * rim});
    const auto within = [](double at, int first, int length) {
        return static_cast<int>(std::clamp<double>(at, first, first + length));
    };
    const auto nearest = [](int pixel, double factor, int first, int length) {
        return static_cast<std::size_t>(
            first + std::min(static_cast<int>((pixel + 0.5) * factor), length - 1));
    };
    const int right = within(searched.right(), source.x, source.size.width);
    const int bottom = within(searched.bottom(), source.y, source.size.height);
    std::vector<PixelRun> runs;
    for (int x = within(searched.x, source.x, source.size.width); x < right; ++x) {
        const std::size_t column = nearest(x - source.x, scale.x, target.x, target.size.width);
        for (int y = within(searched.y, source.y, source.size.height); y < bottom; ++y) {
            const std::size_t row = nearest(y - source.y, scale.y, target.y, target.size.height);
            if (!(plane[row * static_cast<std::size_t>(input.width) + column] > 0.5F)) continue;
            const std::int64_t pixel = x * height + y;
            if (runs.empty() || runs.back().end != pixel) runs.push_back({pixel, pixel});
            ++runs.back().end;
        }
    }
    return runs;
}

}  // namespace detmetrics::runtime
