// The shape of a label that says only that a class is in the image.
#pragma once

#include "detmetrics/core/coordinates.hpp"

namespace detmetrics {

struct Presence {};

/// The whole image.
inline Box bounds(const Presence& /*shape*/) { return {0, 0, 1, 1}; }

}  // namespace detmetrics
