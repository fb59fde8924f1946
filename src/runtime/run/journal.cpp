#include "runtime/run/journal.hpp"

#include <sys/file.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "detmetrics/core/error.hpp"

namespace detmetrics::runtime {
namespace {

Error cannot_write(const std::filesystem::path& path) {
    return Error("cannot write ", path.string(), ": ", std::generic_category().message(errno));
}

}  // namespace

Journal::Journal(std::filesystem::path path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ae"), &std::fclose) {
    if (!file_) throw cannot_write(path_);
    if (::flock(::fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(path_.string(), ": another run is writing to it");
}

void Journal::read(const std::function<bool(std::string_view, std::size_t)>& visit) const {
    std::ifstream in(path_, std::ios::binary);
    std::size_t end = 0;
    // A last line without its newline was cut short, and zero bytes are left by a power cut.
    for (std::string line; std::getline(in, line) && !in.eof();) {
        end += line.size() + 1;
        if (line.find('\0') != not_found || !visit(line, end)) return;
    }
    if (!in.eof()) throw Error("cannot read ", path_.string());
}

void Journal::truncate(std::size_t bytes) { std::filesystem::resize_file(path_, bytes); }

void Journal::append(const std::string& line) {
    if (std::fputs(line.c_str(), file_.get()) < 0 || std::fputc('\n', file_.get()) < 0 ||
        std::fflush(file_.get()) != 0) {
        throw cannot_write(path_);
    }
}

}  // namespace detmetrics::runtime
