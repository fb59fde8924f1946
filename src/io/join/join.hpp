// The two halves of a join: which of the truth's images, and which classes, the detections mean.
#pragma once

#include <string>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "internal.hpp"

namespace detmetrics::io {

struct ImageJoin {
    std::vector<Index> images;  ///< For each image of the detections; `none` only if it has none.
    std::string by;             ///< "id", "path", "file name" or "file stem".
};

/// May add a warning to `detections`.
ImageJoin join_images(const Annotations& truth, Annotations& detections);

/// Gives `data`, which holds both sides' objects, its classes, and applies `map`.
/// Returns how the classes joined, if there were any to join.
std::string join_classes(Dataset& data, const Annotations& truth, const Annotations& detections,
                         ClassMap map, bool class_agnostic);

}  // namespace detmetrics::io
