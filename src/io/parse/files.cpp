#include "io/parse/files.hpp"

#include <fcntl.h>
#include <simdjson.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "detmetrics/core/error.hpp"

namespace detmetrics::io {
namespace {

Error system_error(const std::string& name) {
    return Error(name, ": ", std::generic_category().message(errno));
}

}  // namespace

File::File(const std::filesystem::path& path)
    : name_(path.string()), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw system_error(name_);
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
        ::close(descriptor_);
        throw Error(name_, ": expected a file, not a folder, pipe or device");
    }
    size_ = static_cast<std::size_t>(status.st_size);
}

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

std::string_view File::read(std::size_t offset, std::span<char> buffer) const {
    const std::size_t wanted = std::min(buffer.size(), size_ - std::min(offset, size_));
    if (descriptor_ < 0)
        return {buffer.data(), bytes_.copy(buffer.data(), wanted, std::min(offset, size_))};
    for (std::size_t filled = 0; filled < wanted;) {
        const auto got = ::pread(descriptor_, buffer.data() + filled, wanted - filled,
                                 static_cast<off_t>(offset + filled));
        if (got == 0) throw Error(name_, ": the file shrank while it was being read");
        if (got < 0 && errno != EINTR) throw system_error(name_);
        if (got > 0) filled += static_cast<std::size_t>(got);
    }
    return {buffer.data(), wanted};
}

std::string File::read(std::size_t offset, std::size_t count) const {
    std::string bytes(std::min(count, size_), '\0');
    bytes.resize(read(offset, bytes).size());
    return bytes;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

bool is_utf8_text(std::string_view bytes) {
    return bytes.substr(0, 4).find('\0') == not_found && is_utf8(bytes);
}

Error not_utf8(std::string_view name) {
    return Error(name, ": this is not UTF-8 text. Save it again as UTF-8");
}

std::string read_text(const File& file) {
    std::string text = file.read(0, file.size());
    if (!is_utf8_text(text)) throw not_utf8(file.name());
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    return text;
}

}  // namespace detmetrics::io
