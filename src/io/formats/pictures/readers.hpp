// The readers of the labelling tools' and detectors' own formats. dialects.cpp names them.
#pragma once

#include <filesystem>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/formats/dialect.hpp"

namespace detmetrics::io {

Annotations read_cvat(const std::filesystem::path& path, const ReadOptions& options);
Annotations read_label_studio(const std::filesystem::path& path, const ReadOptions& options);
Annotations read_via(const std::filesystem::path& path, const ReadOptions& options);
Annotations read_labelme(const Listing& listing, const ReadOptions& options);
Annotations read_voc(const Listing& listing, const ReadOptions& options);

/// Also SpeciesNet's output, which holds MegaDetector's.
Annotations read_megadetector(const std::filesystem::path& path, const ReadOptions& options);

/// YOLO and the other rows that start with a class. With no `options.format`, it finds which.
Annotations read_text_labels(const Listing& listing, const ReadOptions& options);

/// The rows of the benchmark `name`: "dota", "kitti", "mot" or "visdrone".
Annotations read_benchmark(std::string_view name, const Listing& listing,
                           const ReadOptions& options);
bool shows_benchmark(std::string_view name, const FileStart& file);

}  // namespace detmetrics::io
