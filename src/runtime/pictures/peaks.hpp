// The animals in a probability map, as points between pixels.
//
// The map is flooded from the top down. Two hills that meet count as two animals only if the pass
// between them is well below the lower summit, so a plateau or a ragged top is one animal and two
// that touch are two. A point is the centre of mass of its hill above half its height.
#pragma once

#include <vector>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/runtime/model.hpp"
#include "internal.hpp"

namespace detmetrics::runtime {

struct Peak {
    Box box{};  ///< Centred on the point, and about as large as its hill.
    float score = 0;
};

/// `map` is row-major. Pixel (0, 0) spans 0 to 1, so its centre is (0.5, 0.5).
std::vector<Peak> find_peaks(const float* map, Size size, float min_score);

}  // namespace detmetrics::runtime
