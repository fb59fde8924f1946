// COCO Camera Traps: COCO with places and sequences, in which a label need not have a box.
#pragma once

#include <cstddef>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// A label on a whole image.
struct BoxlessLabel {
    Index image = 0;
    Index label = 0;
    std::size_t record = 0;  ///< Its number in the file, from 1.
};

bool looks_like_camera_traps(const Annotations& side, const std::vector<BoxlessLabel>& labels);

/// The class `empty` marks an empty frame, and any other label with no box an occupied one.
/// Where empty frames are marked so, an image with no label at all is unlabelled.
void apply_camera_trap_rules(Annotations& side, const std::vector<BoxlessLabel>& labels);

}  // namespace detmetrics::io
