// Outlines as files draw them. They become polygons or masks once the images' sizes are known.
#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/ring.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// Whether --shape asks for more of an outline than its bounds.
inline bool keeps_outlines(std::optional<ShapeKind> shape) {
    return shape == ShapeKind::polygon || shape == ShapeKind::mask;
}

/// Gives every object of one side a polygon or a mask. A plain box becomes a rectangle.
/// `normalised` says that its outlines are shares of the image. Adds notes to `data`.
void finish_outlines(Dataset& data, Objects& objects, ShapeKind shape, bool normalised,
                     unsigned threads);

}  // namespace detmetrics::io
