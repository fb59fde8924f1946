// A part of a picture becomes the model's input, in one pass: crop, resize, pad and normalise.
#pragma once

#include <cstddef>
#include <span>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/runtime/model.hpp"
#include "detmetrics/runtime/picture.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

/// Where a window of a picture lands in the model's input.
struct Placement {
    Window source{};
    Window target{};
    Size input{};
    Point scale{};  ///< Input pixels for each pixel of the picture.

    [[nodiscard]] Box in_picture(const Box& box) const {
        return {source.x + (box.x - target.x) / scale.x, source.y + (box.y - target.y) / scale.y,
                box.width / scale.x, box.height / scale.y};
    }
};

inline std::size_t pixel_count(Size size) {
    return static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height);
}

/// The factor that brings the shorter and the longer side of `size` within those of `limit`.
double scale_within(Size size, Size limit);

/// Sizes are rounded as each family's own code rounds them. An `overview` is the pass over a whole
/// tiled frame, which is shrunk even for a model that takes any size.
Placement place(const Window& source, const Preprocessing& how, bool overview);

/// Fills `planes`, which holds three channels of `placement.input`.
void preprocess(const Picture& picture, const Placement& placement, const Preprocessing& how,
                std::span<float> planes);

}  // namespace detmetrics::runtime
