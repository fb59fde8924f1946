// Where a YOLO dataset keeps its label files, its pictures and its class names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {

struct YoloDataset {
    Listing labels{};  ///< Only the label files.
    std::filesystem::path pictures{};
    std::filesystem::path names{};
    /// If a split is a list of pictures: those with a label file, in its order, then the others.
    std::vector<std::string> listed{};
    bool keypoints = false;  ///< Rows go on with keypoints after the box.
    std::string note{};
};

/// `given` is a folder of labels, a dataset's root, its data.yaml, or one label file.
YoloDataset find_yolo_dataset(const Listing& given, const ReadOptions& options);

}  // namespace detmetrics::io
