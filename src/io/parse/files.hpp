// Bytes and text from the file system, with errors that name the path.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "internal.hpp"

namespace detmetrics::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// An open file that any number of threads may read at once.
class File {
public:
    explicit File(const std::filesystem::path& path);
    /// Stands for a file that is in memory. `bytes` must outlive it.
    File(std::string name, std::string_view bytes)
        : name_(std::move(name)), size_(bytes.size()), bytes_(bytes) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Fills `buffer` from `offset` on, and returns the part filled: less only at the file's end.
    std::string_view read(std::size_t offset, std::span<char> buffer) const;
    [[nodiscard]] std::string read(std::size_t offset, std::size_t count) const;

private:
    std::string name_;
    int descriptor_ = -1;
    std::size_t size_ = 0;
    std::string_view bytes_;
};

bool is_utf8(std::string_view text);
/// UTF-16 of plain letters is valid UTF-8 too, but for its zero bytes.
bool is_utf8_text(std::string_view bytes);
/// The refusal of any other encoding.
Error not_utf8(std::string_view name);

/// A whole UTF-8 file, without its byte order mark.
std::string read_text(const File& file);
inline std::string read_text(const std::filesystem::path& path) { return read_text(File(path)); }

}  // namespace detmetrics::io
