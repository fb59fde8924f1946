// Where the splits of a data.yaml lie: where Ultralytics looks, and then beside the file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/parse/data_yaml.hpp"

namespace detmetrics::io {

bool is_there(const std::filesystem::path& path);

/// `path` with its last folder called `from` renamed `to`. Empty if it has no such folder.
std::filesystem::path with_folder(const std::filesystem::path& path, std::string_view from,
                                  std::string_view to);

class SplitFinder {
public:
    explicit SplitFinder(const std::filesystem::path& yaml);

    /// The key of the split to score, or nothing if the file has no splits.
    [[nodiscard]] std::string_view key() const;
    /// Its folders of pictures, lists of pictures, and pictures. Throws Error if one is lost.
    [[nodiscard]] std::vector<std::filesystem::path> places(std::string_view key) const;
    [[nodiscard]] std::vector<std::filesystem::path> pictures_in(
        const std::filesystem::path& place) const;
    [[nodiscard]] const std::filesystem::path& home() const { return home_; }

private:
    [[nodiscard]] std::vector<std::string> entries(std::string_view key) const;
    [[nodiscard]] std::filesystem::path place_of(std::string_view key,
                                                 const std::string& entry) const;
    [[nodiscard]] std::filesystem::path listed_folder(const std::filesystem::path& list,
                                                      const std::string& folder, bool beside) const;

    std::filesystem::path yaml_;
    DataYaml settings_;
    std::filesystem::path home_;
    std::vector<std::filesystem::path> roots_;
};

}  // namespace detmetrics::io
