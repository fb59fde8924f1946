// Joins a folder of pictures to the images of a label file.
#include <algorithm>
#include <utility>

#include "detmetrics/core/parallel.hpp"
#include "io/join/image_finder.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/picture_header.hpp"

namespace detmetrics::io {
namespace {

/// The picture of each image, or `none`.
std::vector<Index> find_pictures(const Annotations& side, const Images& pictures,
                                 const std::string& folder) {
    const Images& images = side.images;
    ImageFinder finder(pictures, &images);
    std::vector<Index> found(images.size());
    std::vector<Index> taken_by(pictures.size(), none);
    for (Index image = 0; image < images.size(); ++image) {
        const auto [picture, fit] = finder.find(images.name(image));
        if (fit == ImageFinder::Fit::ambiguous) {
            throw Error(folder, ": several pictures could be ", images.name(image), " of ",
                        side.source, ". Keep labels and pictures in matching subfolders");
        }
        found[image] = picture;
        const Index other = picture == none ? none : std::exchange(taken_by[picture], image);
        if (other != none && images.name(other) != images.name(image)) {
            throw Error(side.source, ": both ", images.name(other), " and ", images.name(image),
                        " would be the picture ", pictures.name(picture), " in ", folder);
        }
    }
    return found;
}

/// In YOLO the pictures define the set, and a label with no picture has no size to be scaled by.
void drop_pictureless(Annotations& side, std::vector<Index>& picture_of) {
    Images kept;
    std::vector<Index> moved_to(picture_of.size(), none);
    for (Index image = 0; image < picture_of.size(); ++image) {
        if (picture_of[image] != none)
            moved_to[image] = kept.append(side.images, image, side.images.ids[image]);
    }
    side.images.table() = std::move(kept);
    for (Index& image : side.objects.image) image = moved_to[image];
    side.objects.keep_if([&](Index row) { return side.objects.image[row] != none; });
    std::erase(picture_of, none);
}

void add_empty_frames(Annotations& side, const Images& pictures, std::vector<Index>& picture_of) {
    Images& images = side.images;
    std::vector<bool> labelled(pictures.size());
    for (Index image = 0; image < images.size(); ++image) {
        if (picture_of[image] == none) continue;
        labelled[picture_of[image]] = true;
        const std::string& path = pictures.name(picture_of[image]);
        if (std::ranges::count(path, '/') >= std::ranges::count(images.name(image), '/'))
            images.file.set(image, path);
    }
    const Index before = images.size();
    for (Index picture = 0; picture < pictures.size(); ++picture) {
        if (!labelled[picture] && images.ids.intern(pictures.name(picture)) == picture_of.size())
            picture_of.push_back(picture);
    }
    for (Index image = before; image < images.size(); ++image) images.assumed_empty.set(image, 1);
    side.images.complete = true;
    if (images.size() == before) return;
    side.notes.push_back(concat(counted(images.size() - before, "image"), " had no ",
                                side.format == "csv" ? "row" : "label file"));
}

void take_sizes(Annotations& side, const std::vector<PictureHeader>& headers,
                const std::vector<Index>& picture_of) {
    Images& images = side.images;
    std::vector<std::string_view> swapped;
    std::vector<std::string_view> resized;
    std::vector<std::string_view> unreadable;
    for (Index image = 0; image < images.size(); ++image) {
        const ImageSize stated = images.pixels[image];
        const ImageSize size = headers[image].size;
        if (!size.known()) {
            if (picture_of[image] != none && !stated.known())
                unreadable.emplace_back(images.name(image));
        } else if (!stated.known() || stated == size) {
            images.pixels.set(image, size);
        } else if (stated == ImageSize{size.height, size.width}) {
            swapped.emplace_back(images.name(image));
            images.pixels.set(image, size);
        } else {
            resized.emplace_back(images.name(image));
        }
    }
    const auto warn = [&](const auto& names, std::string_view what, std::string_view so) {
        if (names.empty()) return;
        side.warnings.push_back(
            concat(what, counted(names.size(), "picture"), " (", examples(names), ")", so));
    };
    warn(swapped, "the labels have width and height swapped for ",
         ". A model sees a photo upright, after its EXIF rotation: check that the boxes were "
         "drawn that way too");
    warn(resized, "the labels state another size than that of ",
         ". Were the pictures resized after labelling?");
    warn(unreadable, "the size cannot be read from the header of ", "");
}

}  // namespace

OptionalColumn<std::string> add_pictures(Annotations& side, const std::filesystem::path& folder,
                                         unsigned threads) {
    Listing listing = list_files(folder);
    if (listing.single_file()) throw Error(folder.string(), ": expected a folder of pictures");
    std::erase_if(listing.files, [](const std::string& file) { return !is_picture(file); });
    Images pictures;
    for (const std::string& file : listing.files) pictures.ids.intern(file);
    std::vector<Index> picture_of = find_pictures(side, pictures, folder.string());

    std::vector<std::string> lacking;
    for (Index image = 0; image < picture_of.size(); ++image) {
        if (picture_of[image] == none) lacking.push_back(side.images.name(image));
    }
    if (pictures.size() == 0 || (!lacking.empty() && lacking.size() == picture_of.size())) {
        if (folder == side.images.pictures)
            return OptionalColumn<std::string>();  // It was only a guess.
        throw Error(folder.string(), ": none of its pictures (", examples(listing.files),
                    ") is an image of ", side.source, " (", examples(lacking), ")");
    }
    if (!lacking.empty()) {
        const bool drops = side.format == "yolo";
        side.warnings.push_back(concat(folder.string(), " has no picture for ",
                                       counted(lacking.size(), "image"), " (", examples(lacking),
                                       ")", drops ? ", whose labels are left out" : ""));
        if (drops) drop_pictureless(side, picture_of);
    }
    if (!side.images.complete) add_empty_frames(side, pictures, picture_of);

    std::vector<PictureHeader> headers(picture_of.size());
    parallel_for(headers.size(), threads, [&](Index image) {
        if (picture_of[image] != none)
            headers[image] = read_picture_header(listing.path_of(listing.files[picture_of[image]]));
    });
    take_sizes(side, headers, picture_of);
    OptionalColumn<std::string> taken;
    for (Index image = 0; image < headers.size(); ++image)
        taken.set(image, std::move(headers[image].taken));
    return taken;
}

}  // namespace detmetrics::io
