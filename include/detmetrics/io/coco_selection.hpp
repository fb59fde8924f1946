// Two COCO documents joined as pycocotools joins them: by id, keeping only the ids asked for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"

namespace detmetrics::io {

struct CocoText {
    std::string name;  ///< For messages.
    std::string_view json;
    /// Results may have, in place of that, rows of image, x, y, width, height, score and class.
    std::span<const double> rows{};
};

struct CocoSelection {
    std::vector<std::string> images{};  ///< Ids, in the order that breaks ties.
    std::vector<std::string> classes{};
    bool one_class = false;
    ShapeKind shape = ShapeKind::box;
    std::vector<double> sigmas{};
};

/// The ids of the images, and those of the classes.
std::pair<std::vector<std::string>, std::vector<std::string>> coco_ids(const CocoText& truth,
                                                                       unsigned threads = 0);

/// Images and classes are numbered by their places in `selection`.
Dataset select_coco(const CocoText& truth, const CocoText& detections,
                    const CocoSelection& selection, unsigned threads = 0);

}  // namespace detmetrics::io
