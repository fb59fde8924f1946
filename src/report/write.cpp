#include "detmetrics/report/write.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "detmetrics/core/error.hpp"
#include "internal.hpp"

namespace detmetrics::report {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
    if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_all(const fs::path& path, int flags, std::string_view text) {
    const int file = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
    check(file >= 0);
    while (!text.empty()) {
        const auto written = ::write(file, text.data(), text.size());
        if (written < 0 && errno != EINTR) break;
        if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
    }
    const int failure = text.empty() ? 0 : errno;
    check(::close(file) == 0);
    if (failure != 0) throw std::system_error(failure, std::generic_category());
}

fs::path draft_beside(const fs::path& target) {
    return target.parent_path() / concat(".detmetrics-", std::random_device{}(), ".part");
}

}  // namespace

void write_file(const fs::path& path, std::string_view text) {
    fs::path draft;
    try {
        const fs::file_status earlier = fs::status(path);
        // A pipe or a device can be written to but not replaced.
        if (fs::exists(earlier) && !fs::is_regular_file(earlier)) return write_all(path, 0, text);
        const fs::path target = fs::weakly_canonical(path);
        draft = draft_beside(target);
        write_all(draft, O_CREAT | O_EXCL, text);
        if (fs::exists(earlier)) fs::permissions(draft, earlier.permissions());
        fs::rename(draft, target);
    } catch (const std::system_error& error) {
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw Error("cannot write ", path.string(), ": ", error.code().message());
    }
}

void write_folder(const fs::path& path,
                  const std::vector<std::pair<std::string, std::string>>& files) {
    fs::path draft;
    std::string_view current;
    try {
        if (fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path))) {
            throw Error("cannot write ", path.string(), ": it is there already. Give a new folder");
        }
        const fs::path target = fs::weakly_canonical(fs::absolute(path / "x")).parent_path();
        draft = draft_beside(target);
        fs::create_directory(draft);
        for (const auto& [name, text] : files) {
            current = name;
            fs::create_directories((draft / name).parent_path());
            write_all(draft / name, O_CREAT | O_EXCL, text);
        }
        fs::rename(draft, target);
    } catch (const std::system_error& error) {
        std::error_code ignored;
        fs::remove_all(draft, ignored);
        throw Error("cannot write ", path.string(), ": ",
                    error.code() == std::errc::file_exists
                        ? concat("two images would both have the file ", current)
                        : error.code().message());
    }
}

}  // namespace detmetrics::report
