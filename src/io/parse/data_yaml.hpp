// The data.yaml of a YOLO dataset: top-level keys whose value is a scalar, or a flat list or map.
// That is all of YAML that such a file uses. Keys that nobody asks for are never parsed.
#pragma once

#include <filesystem>
#include <map>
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
    std::map<std::string, std::string, std::less<>> values_;  ///< As they stand in the file.
};

}  // namespace detmetrics::io
