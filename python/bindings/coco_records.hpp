// COCO's records as Python holds them: a dict for each object, read where it is.
#pragma once

#include <Eigen/Core>

#include "bindings.hpp"
#include "detmetrics/io/coco_selection.hpp"

namespace detmetrics::python {

/// `images` and `classes` give the place in `selection` of each id.
io::CocoSide read_records(const py::list& records, bool truth, const io::CocoSelection& selection,
                          const py::dict& images, const py::dict& classes);

/// Gives results the `id`, `area`, `iscrowd` and `bbox` that pycocotools does. Throws Error if one
/// is not on any of the `images`.
void complete_results(const py::list& results, const py::dict& images);

/// OKS, with a row for each detection.
Eigen::ArrayXXd keypoint_similarities(const py::list& detections, const py::list& truths,
                                      const std::vector<double>& sigmas);

}  // namespace detmetrics::python
