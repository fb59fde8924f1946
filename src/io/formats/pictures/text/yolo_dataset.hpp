// Where a YOLO dataset keeps its label files, its pictures and its class names.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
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
    /// How many numbers of a row are those of keypoints, if there is a data.yaml to say.
    std::optional<std::size_t> keypoint_numbers{};
    std::string note{};
};

/// `given` is a folder of labels, a dataset's root, its data.yaml, or one label file.
YoloDataset find_yolo_dataset(const Listing& given, const ReadOptions& options);

/// The .txt files of a folder, without its notes and its lists of classes or pictures.
Listing label_files(const Listing& listing, const ReadOptions& options);

}  // namespace detmetrics::io
