// Finds the inputs of a run.
#include <algorithm>
#include <map>

#include "io/formats/pictures/video.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/folder.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {
namespace {

namespace fs = std::filesystem;

/// Absolute, without a final slash, and with links left as the user named them.
fs::path full_path(const fs::path& path) {
    const fs::path full = fs::absolute(path).lexically_normal();
    return full.has_filename() ? full : full.parent_path();
}

fs::path common_folder(const fs::path& a, const fs::path& b) {
    fs::path shared;
    const auto end = std::ranges::mismatch(a, b).in1;
    for (auto part = a.begin(); part != end; ++part) shared /= *part;
    return shared;
}

Files find_files(const std::vector<fs::path>& inputs, bool (*wanted)(std::string_view),
                 std::string_view kind, std::string_view example) {
    if (inputs.empty()) throw Error("no ", kind, " were given");
    Files files;
    for (const fs::path& input : inputs) {
        if (!fs::exists(input)) throw Error(input.string(), ": there is no such file or folder");
        const fs::path full = full_path(input);
        const fs::path folder = fs::is_directory(full) ? full : full.parent_path();
        files.folder = files.folder.empty() ? folder : common_folder(files.folder, folder);
    }
    for (const fs::path& input : inputs) {
        const std::size_t before = files.names.size();
        const io::Listing listing = io::list_files(full_path(input));
        const fs::path within = listing.folder.lexically_relative(files.folder);
        for (const std::string& file : listing.files) {
            if (listing.single_file() || wanted(file))
                files.names.push_back(within == "." ? file : (within / file).generic_string());
        }
        if (files.names.size() == before)
            throw Error(input.string(), ": there are no ", kind, " here, such as ", example,
                        " files");
    }
    std::ranges::sort(files.names);
    files.names.erase(std::ranges::unique(files.names).begin(), files.names.end());
    return files;
}

/// Videos and recordings go by their names without the extension.
Files distinct(Files files, bool (*among)(std::string_view),
               std::string (*name_of)(std::string_view), std::string_view noun) {
    std::map<std::string, std::string_view> named;
    for (const std::string& name : files.names) {
        if (!among(name)) continue;
        const auto [entry, fresh] = named.emplace(name_of(name), name);
        if (!fresh) throw Error(entry->second, " and ", name, " would be one ", noun, ". Give one");
    }
    return files;
}

}  // namespace

Files find_pictures(const std::vector<fs::path>& inputs) {
    const auto wanted = [](std::string_view path) {
        return io::is_picture(path) || io::is_video(path);
    };
    return distinct(find_files(inputs, wanted, "pictures", ".jpg, .png or .mp4"), io::is_video,
                    io::video_name, "video");
}

Files find_recordings(const std::vector<fs::path>& inputs) {
    return distinct(find_files(inputs, io::is_audio, "recordings", ".wav or .flac"), io::is_audio,
                    io::recording_name, "recording");
}

bool holds_only_recordings(const fs::path& input) {
    if (!fs::exists(input)) return io::is_audio(input.native());
    const std::vector<std::string> files = io::list_files(input).files;
    return std::ranges::count_if(files, io::is_audio) >
               std::ranges::count_if(files, io::is_video) &&
           std::ranges::none_of(files, io::is_picture);
}

}  // namespace detmetrics::runtime
