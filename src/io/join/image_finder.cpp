#include "io/join/image_finder.hpp"

#include <algorithm>
#include <array>

#include "io/formats/sound/layouts.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// "a/b/c.jpg" gives "b/c.jpg", and "c.jpg" gives "".
std::string_view without_first_folder(std::string_view path) {
    const std::size_t slash = path.find('/');
    return slash == not_found ? std::string_view() : path.substr(slash + 1);
}

/// "a/b/c.jpg" gives "a/b", and "c.jpg" gives "".
std::string_view without_last_part(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == not_found ? std::string_view() : path.substr(0, slash);
}

/// A folder's name, with how far above the file it is.
std::string folder_key(std::string_view folder, std::size_t height) {
    return concat(height, '/', file_name_of(folder));
}

void add_folders(Dictionary& folders, std::string_view path) {
    for (std::size_t height = 0; !(path = without_last_part(path)).empty(); ++height)
        folders.intern(folder_key(path, height));
}

std::string without_digits(std::string_view name) {
    std::string rest(name);
    std::erase_if(rest, is_digit);
    return rest;
}

/// Tools that keep a stem as a number lose its leading zeros. No path holds this key's first byte.
std::string number_key(std::string_view stem) {
    const auto number = to_number<std::uint64_t>(stem);
    return number ? concat('\0', *number) : std::string();
}

/// Label Studio puts "1a2b3c4d-" or "1a2b3c4d__", or both, before a file's name.
std::string without_upload_prefix(std::string_view path) {
    std::string_view name = file_name_of(path);
    const std::string_view folder = path.substr(0, path.size() - name.size());
    for (const std::string_view mark : {"__", "-"}) {
        if (name.find_first_not_of("0123456789abcdef") == 8 && name.substr(8).starts_with(mark))
            name.remove_prefix(8 + mark.size());
    }
    return concat(folder, name);
}

/// Whether a folder is named for the kind of file in it, and not for where or when they were made.
bool is_plain_folder(std::string_view folder) {
    constexpr std::array words{
        "image",  "img",    "photo",  "pic",   "frame",  "jp",   "png",   "label",     "annot",
        "pred",   "result", "data",   "audio", "wav",    "flac", "sound", "recording", "raw",
        "resize", "upload", "export", "input", "output", "tmp",  "temp",  ":",         ".."};
    const std::string name = lowercase(folder);
    return !split_of(concat(name, '/')).empty() ||
           std::ranges::any_of(words,
                               [&](const char* word) { return name.find(word) != not_found; });
}

/// Cameras name their files with a few letters and a counter.
bool is_counted_name(std::string_view path) {
    const std::string_view stem = without_extension(file_name_of(path));
    const std::size_t letters = without_digits(stem).size();
    return letters <= 5 && stem.size() >= letters + 3 && stem.size() <= letters + 6;
}

}  // namespace

std::string_view split_of(std::string_view path) {
    while (!(path = without_last_part(path)).empty()) {
        const std::string name = lowercase(without_digits(file_name_of(path)));
        if (is_among(name, {"train", "training"})) return "train";
        if (is_among(name, {"val", "valid", "validation"})) return "val";
        if (is_among(name, {"test", "testing"})) return "test";
    }
    return {};
}

std::string portable_path(std::string_view path) {
    std::string portable = composed(trimmed(path));
    std::ranges::replace(portable, '\\', '/');
    while (portable.starts_with("./")) portable.erase(0, 2);
    return portable;
}

std::string_view without_extension(std::string_view path) {
    while (is_picture(path) || is_audio(path) ||
           is_among(extension_of(path), {"txt", "xml", "json"}))
        path = path.substr(0, path.rfind('.'));
    return path;
}

void ImageFinder::Keys::add(std::string_view key, Index image) {
    if (key.empty()) return;
    const Index number = keys.intern(key);
    if (number == images.size()) images.push_back(image);
    if (images[number] != image) images[number] = none;
}

ImageFinder::Found ImageFinder::Keys::find(std::string_view key, Fit fit) const {
    const Index number = keys.find(key);
    if (number == none) return {};
    return {images[number], images[number] == none ? Fit::ambiguous : fit};
}

ImageFinder::ImageFinder(const Images& images, const Images* others, bool heed_folders)
    : ImageFinder(images, others, heed_folders, Spelling::exact) {}

ImageFinder::ImageFinder(const Images& images, const Images* others, bool heed_folders,
                         Spelling spelling)
    : images_(images), others_(others), heed_folders_(heed_folders), spelling_(spelling) {
    for (Index image = 0; image < images.size(); ++image)
        paths_.add(spelt(images.name(image), true), image);
}

std::string ImageFinder::spelt(std::string_view name, bool own) const {
    std::string path = portable_path(name);
    if (spelling_ == Spelling::exact) return path;
    return spelling_key(own && spelling_ == Spelling::unprefixed ? without_upload_prefix(path)
                                                                 : path);
}

void ImageFinder::index_endings() {
    indexed_ = true;
    for (Index image = 0; image < images_.size(); ++image) {
        const std::string path = spelt(images_.name(image), true);
        const std::string_view stem = without_extension(path);
        stems_.add(stem, image);
        for (std::string_view ending = path; !(ending = without_first_folder(ending)).empty();) {
            endings_.add(ending, image);
            endings_.add(ending.substr(0, ending.size() - (path.size() - stem.size())), image);
        }
        endings_.add(number_key(file_name_of(stem)), image);
        add_folders(folders_, path);
    }
    for (Index other = 0; others_ != nullptr && other < others_->size(); ++other)
        add_folders(other_folders_, spelt(others_->name(other), false));
}

ImageFinder::Found ImageFinder::find_by_ending(std::string_view path) const {
    const std::string_view stem = without_extension(path);
    for (std::string_view ending = path; !ending.empty(); ending = without_first_folder(ending)) {
        const std::string_view bare = ending.substr(0, ending.size() - (path.size() - stem.size()));
        for (const Found& found :
             {paths_.find(ending, Fit::file_name), stems_.find(bare, Fit::stem),
              endings_.find(ending, Fit::file_name), endings_.find(bare, Fit::stem)}) {
            if (found.fit != Fit::unknown) return found;
        }
    }
    // One side may be a bare number where the other is a name with leading zeros.
    if (!path.starts_with('0') && to_number<std::uint64_t>(path))
        return endings_.find(number_key(path), Fit::stem);
    const auto number = to_number<std::uint64_t>(file_name_of(stem));
    return number && images_.file.unused() ? paths_.find(concat(*number), Fit::stem) : Found{};
}

/// Cameras reuse file names, so plot2/0001.jpg is not plot1/0001.jpg. But pictures do move from
/// one folder to another, so the first folders that differ must look like siblings.
bool ImageFinder::in_another_plot(std::string_view path, std::string_view found) const {
    const bool reused = is_counted_name(path);
    for (std::size_t height = 0;; ++height) {
        path = without_last_part(path);
        found = without_last_part(found);
        if (path.empty() || found.empty()) return false;
        const std::string_view own = file_name_of(path);
        const std::string_view other = file_name_of(found);
        if (own == other) continue;
        if (folders_.find(folder_key(path, height)) != none ||
            other_folders_.find(folder_key(found, height)) != none ||
            without_digits(own) == without_digits(other))
            return true;
        const std::array splits{split_of(concat(own, '/')), split_of(concat(other, '/'))};
        if (!splits[0].empty() && !splits[1].empty()) return splits[0] != splits[1];
        return !is_plain_folder(own) && !is_plain_folder(other) &&
               ((reused && height == 0) || without_last_part(path) == without_last_part(found));
    }
}

ImageFinder::Found ImageFinder::find_path(const std::string& path) {
    if (const Found exact = paths_.find(path, Fit::path); exact.fit != Fit::unknown) return exact;
    if (!indexed_) index_endings();
    Found found = find_by_ending(path);
    if (found.image == none) return found;
    if (without_extension(path) == path) found.fit = Fit::stem;
    return heed_folders_ && in_another_plot(path, spelt(images_.name(found.image), true))
               ? Found{none, Fit::elsewhere}
               : found;
}

ImageFinder::Found ImageFinder::find(std::string_view name) {
    Found found = find_path(spelt(name, false));
    if (found.fit == Fit::unknown && spelling_ == Spelling::loose)
        found = find_path(spelt(without_upload_prefix(portable_path(name)), false));
    if (found.image != none || spelling_ == Spelling::unprefixed) return found;
    if (!looser_)
        looser_.reset(
            new ImageFinder(images_, others_, heed_folders_,
                            spelling_ == Spelling::exact ? Spelling::loose : Spelling::unprefixed));
    const Found loose = looser_->find(name);
    return loose.image != none || found.fit == Fit::unknown ? loose : found;
}

}  // namespace detmetrics::io
