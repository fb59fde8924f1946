// One detection for each animal: within a window by NMS, and across the seams between tiles.
//
// Across seams, a box that touches an inner edge of its tile is a piece, and the others are whole.
//   1. A piece that lies well inside another tile is dropped: that tile saw all of it, and more.
//   2. The other pieces are stitched where they agree in the strip that their tiles share.
//   3. Whole boxes from different windows that agree are one animal. Boxes from one window never
//      are, so a dense flock keeps every bird that the model told apart.
//   4. What is still a piece is dropped if a credible whole box covers it.
#pragma once

#include <span>
#include <vector>

#include "detmetrics/runtime/detector.hpp"
#include "runtime/pictures/tiles.hpp"

namespace detmetrics::runtime {

/// Sorts by falling score, and drops each box whose IoU with a better one of its class is over
/// `iou`.
void suppress(std::vector<Detection>& detections, double iou);

/// `seen` holds the detections of each tile, and then perhaps those of the whole frame.
std::vector<Detection> merge_tiles(const Tiling& tiling,
                                   std::span<const std::vector<Detection>> seen);

}  // namespace detmetrics::runtime
