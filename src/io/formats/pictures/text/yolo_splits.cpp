#include "io/formats/pictures/text/yolo_splits.hpp"

#include <algorithm>
#include <map>
#include <system_error>

#include "io/join/image_finder.hpp"
#include "io/parse/files.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {
namespace {

namespace fs = std::filesystem;

/// A copy of a dataset may have its labels and no pictures.
bool has_pictures_or_labels(const fs::path& place) {
    return is_there(place) || is_there(with_folder(place, "images", "labels"));
}

/// "a/b/c" gives "a/b/c", "b/c" and "c".
std::vector<std::string> endings_of(std::string_view path) {
    std::vector<std::string> endings;
    for (std::size_t at = 0; at < path.size(); at = std::min(path.find('/', at), path.size()) + 1) {
        if (path[at] != '/' && !path.substr(at).starts_with("../"))
            endings.emplace_back(path.substr(at));
    }
    return endings;
}

}  // namespace

bool is_there(const fs::path& path) {
    std::error_code absent;
    return !path.empty() && fs::exists(path, absent);
}

fs::path with_folder(const fs::path& path, std::string_view from, std::string_view to) {
    std::string text = concat('/', path.string(), '/');
    const std::size_t at = text.rfind(concat('/', from, '/'));
    if (at == not_found) return {};
    text.replace(at + 1, from.size(), to);
    return text.substr(1, text.size() - 2);
}

SplitFinder::SplitFinder(const fs::path& yaml)
    : yaml_(yaml), settings_(yaml), home_(yaml.has_parent_path() ? yaml.parent_path() : ".") {
    // Ultralytics takes a `path` that exists from the working folder, and else this file's.
    for (const std::string& root : entries("path")) roots_ = {root, home_ / root};
    roots_.push_back(home_);
}

std::vector<std::string> SplitFinder::entries(std::string_view key) const {
    std::vector<std::string> paths;
    for (const auto& item : settings_.items(key)) {
        std::string path = portable_path(item.second);
        while (path.size() > 1 && path.ends_with('/')) path.pop_back();
        if (!item.second.empty() && path != "None") paths.push_back(path.empty() ? "." : path);
    }
    return paths;
}

std::string_view SplitFinder::key() const {
    for (const std::string_view key : {"val", "validation", "valid"}) {
        if (!entries(key).empty()) return key;
    }
    const bool train = !entries("train").empty();
    if (entries("test").empty()) return train ? "train" : "";
    if (!train) return "test";
    throw Error(yaml_.string(),
                ": it has the splits 'train' and 'test', but no 'val'. Give the folder of "
                "label files of the one to score");
}

fs::path SplitFinder::place_of(std::string_view key, const std::string& entry) const {
    std::vector<fs::path> places;
    for (const fs::path& root : roots_) {
        if (!is_there(root)) continue;
        places.push_back(root / entry);
        if (entry.starts_with("../")) places.push_back(root / entry.substr(3));
    }
    // Datasets move between machines and keep their old paths, whose ends may still hold. But
    // an end that the training split shares, such as `images`, does not tell the two apart.
    for (const std::string& ending : endings_of(entry)) {
        const auto shares = [&](const std::string& train) {
            return train != entry && concat('/', train).ends_with(concat('/', ending));
        };
        if (std::ranges::none_of(entries("train"), shares)) places.push_back(home_ / ending);
    }
    const auto found = std::ranges::find_if(places, has_pictures_or_labels);
    if (found != places.end()) return found->lexically_normal();
    throw Error(yaml_.string(), ": its '", key, "' split, ", entry,
                ", cannot be found. Give the folder of label files instead");
}

std::vector<fs::path> SplitFinder::places(std::string_view key) const {
    std::vector<fs::path> found;
    for (const std::string& entry : entries(key)) {
        const fs::path place = place_of(key, entry);
        found.push_back(has_pictures_or_labels(place / "images") ? place / "images" : place);
    }
    return found;
}

/// The folder that a line of the file `list` names. Ultralytics takes "./" from the list's own
/// folder and all else from the working one.
fs::path SplitFinder::listed_folder(const fs::path& list, const std::string& folder,
                                    bool beside) const {
    std::vector<fs::path> places{list.parent_path() / folder};
    if (!beside && !folder.empty()) places.insert(places.begin(), folder);
    for (const std::string& ending : endings_of(folder)) {
        for (const fs::path& root : roots_) places.push_back(root / ending);
        places.push_back(list.parent_path() / ending);
    }
    const auto found = std::ranges::find_if(
        places, [](const fs::path& place) { return has_pictures_or_labels(place / "."); });
    if (found == places.end())
        throw Error(list.string(), ": it lists pictures in ", folder, ", which cannot be found");
    return *found;
}

std::vector<fs::path> SplitFinder::pictures_in(const fs::path& place) const {
    std::vector<fs::path> pictures;
    if (is_picture(place.native())) return {place};
    if (extension_of(place.native()) != "txt") {
        const Listing listing = list_files(place);
        for (const std::string& file : listing.files) {
            if (is_picture(file)) pictures.emplace_back(listing.path_of(file));
        }
        return pictures;
    }
    std::map<std::string, fs::path> folders;
    std::string text = read_text(place);
    std::ranges::replace(text, '\r', '\n');
    for (const std::string& line : split(text, '\n')) {
        if (line.empty()) continue;
        if (!is_picture(line)) throw Error(place.string(), ": ", line, " is not a picture's path");
        const fs::path picture = portable_path(line);
        fs::path& folder = folders[picture.parent_path().string()];
        if (folder.empty())
            folder =
                listed_folder(place, picture.parent_path().string(), line.starts_with("./")) / ".";
        // The name keeps its own spelling, which is the one on disk.
        pictures.push_back(folder / line.substr(line.find_last_of("/\\") + 1));
    }
    return pictures;
}

}  // namespace detmetrics::io
