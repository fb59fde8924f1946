// The shape of a label that says only that a class is in the image.
#pragma once

#include "detmetrics/core/tables.hpp"

namespace detmetrics {

struct Presence {};

inline Box bounds(const Presence& /*shape*/) { return whole_image; }

}  // namespace detmetrics
