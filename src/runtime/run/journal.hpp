// A file of lines that only grows, so that a kill at any moment loses at most the last line.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "internal.hpp"

namespace detmetrics::runtime {

class Journal {
public:
    /// Opens or creates the file. Throws Error if another run has it open.
    explicit Journal(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Calls `visit` with each whole line, and the offset at which it ends, until it returns false.
    void read(const std::function<bool(std::string_view line, std::size_t end)>& visit) const;

    /// Drops all that follows the first `bytes`.
    void truncate(std::size_t bytes);

    /// Hands the line to the system at once.
    void append(const std::string& line);

private:
    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace detmetrics::runtime
