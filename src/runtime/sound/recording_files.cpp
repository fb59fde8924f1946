#include <algorithm>
#include <map>

#include "detmetrics/runtime/listener.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::runtime {

PictureFiles find_recordings(const std::vector<std::filesystem::path>& inputs) {
    if (inputs.empty()) throw Error("no recordings were given");
    std::vector<std::filesystem::path> paths;
    for (const std::filesystem::path& input : inputs) {
        const io::Listing listing = io::list_files(input);
        const std::size_t before = paths.size();
        for (const std::string& file : listing.files) {
            if (listing.single_file() || io::is_audio(file))
                paths.emplace_back(listing.path_of(file));
        }
        if (paths.size() == before)
            throw Error(input.string(),
                        ": there are no recordings here, such as .wav or .flac files");
    }
    // Given files, it names them from the folder that holds them all, whatever their kind.
    PictureFiles files = find_pictures(paths);
    std::map<std::string, std::string_view> named;
    for (const std::string& name : files.names) {
        const auto [entry, fresh] = named.emplace(io::recording_name(name), name);
        if (!fresh) throw Error(entry->second, " and ", name, " would be one recording. Give one");
    }
    return files;
}

bool holds_only_recordings(const std::filesystem::path& input) {
    namespace fs = std::filesystem;
    std::error_code failure;
    bool found = io::is_audio(input.native());
    for (fs::recursive_directory_iterator entry(input, failure), end; entry != end;
         entry.increment(failure)) {
        if (io::is_picture(entry->path().native())) return false;
        found = found || io::is_audio(entry->path().native());
    }
    return found;
}

}  // namespace detmetrics::runtime
