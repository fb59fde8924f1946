// The data.yaml of a YOLO dataset: top-level keys whose value is a scalar, or a flat list or map.
#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "internal.hpp"

namespace detmetrics::io {

class DataYaml {
public:
    /// Keys and values. The keys of a list or a scalar are empty.
    using Items = std::vector<std::pair<std::string, std::string>>;

    explicit DataYaml(const std::filesystem::path& path);

    /// Empty if the key is absent or null.
    [[nodiscard]] Items items(std::string_view key) const;

private:
    std::string source_;
    YAML::Node root_;
};

}  // namespace detmetrics::io
