#include "io/image_finder.hpp"

#include <algorithm>
#include <array>

namespace detmetrics::io {
namespace {

/// "a/b/c.jpg" gives "b/c.jpg", and "c.jpg" gives "".
std::string_view without_first_folder(std::string_view path) {
    const std::size_t slash = path.find('/');
    return slash == not_found ? std::string_view() : path.substr(slash + 1);
}

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view folder_of(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == not_found ? std::string_view() : last_part(path.substr(0, slash));
}

/// Tools that keep a stem as a number lose its leading zeros. No path holds this key's first byte.
std::string number_key(std::string_view stem) {
    const auto number = to_number<std::uint64_t>(stem);
    return number ? concat('\0', *number) : std::string();
}

}  // namespace

std::string portable_path(std::string_view path) {
    std::string portable(trimmed(path));
    std::ranges::replace(portable, '\\', '/');
    while (portable.starts_with("./")) portable.erase(0, 2);
    return portable;
}

std::string_view without_extension(std::string_view path) {
    static constexpr std::array<std::string_view, 16> extensions{
        "jpg", "jpeg", "png",  "tif", "tiff", "bmp", "webp", "gif",
        "jp2", "heic", "avif", "ppm", "dng",  "txt", "xml",  "json"};
    const std::size_t dot = path.rfind('.');
    if (dot == not_found ||
        std::ranges::find(extensions, lowercase(path.substr(dot + 1))) == extensions.end())
        return path;
    return without_extension(path.substr(0, dot));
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

ImageFinder::ImageFinder(const Images& images) : images_(images) {
    for (Index image = 0; image < images.size(); ++image)
        paths_.add(portable_path(images.name(image)), image);
}

void ImageFinder::index_endings() {
    for (Index image = 0; image < images_.size(); ++image) {
        const std::string path = portable_path(images_.name(image));
        for (std::string_view ending = path; !ending.empty();
             ending = without_first_folder(ending)) {
            endings_.add(ending, image);
            endings_.add(without_extension(ending), image);
        }
        endings_.add(number_key(without_extension(last_part(path))), image);
        if (!folder_of(path).empty()) folders_.intern(folder_of(path));
    }
}

ImageFinder::Found ImageFinder::find(std::string_view name) {
    const std::string path = portable_path(name);
    if (const Found exact = paths_.find(path, Fit::path); exact.fit != Fit::unknown) return exact;
    if (endings_.images.empty()) index_endings();

    Found found;
    for (std::string_view ending = path; !ending.empty() && found.fit == Fit::unknown;
         ending = without_first_folder(ending)) {
        found = endings_.find(ending, Fit::file_name);
        if (found.fit == Fit::unknown) found = endings_.find(without_extension(ending), Fit::stem);
    }
    if (found.fit == Fit::unknown && !path.starts_with('0'))
        found = endings_.find(number_key(path), Fit::stem);
    if (found.image == none) return found;
    if (without_extension(path) == path) found.fit = Fit::stem;

    // Cameras reuse file names, so plot2/0001.jpg is not plot1/0001.jpg.
    const std::string other = portable_path(images_.name(found.image));
    const bool other_plot =
        folder_of(path) != folder_of(other) && folders_.find(folder_of(path)) != none;
    return other_plot ? Found{} : found;
}

}  // namespace detmetrics::io
