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

/// Labels may state a photo's size from before its EXIF rotation. Their boxes must then still lie
/// on the upright photo, which is what a model sees.
void require_upright_boxes(const Annotations& side, const std::vector<bool>& turned) {
    for (Index row = 0; row < side.objects.size() && !side.objects.normalised; ++row) {
        const Index image = side.objects.image[row];
        const ImageSize size = side.images.pixels[image];
        const Box& box = side.objects.box[row];
        if (!turned[image] ||
            (box.right() <= 1.05 * size.width && box.bottom() <= 1.05 * size.height))
            continue;
        throw Error(
            side.source, ": the labels have width and height swapped for ", side.images.name(image),
            ", which is ", size.width, 'x', size.height,
            " upright, and a box lies outside that.\nThey were drawn without the photo's EXIF "
            "rotation. Turn the boxes, or if the model ignored it too, do without --images");
    }
}

void take_sizes(Annotations& side, const std::vector<PictureHeader>& headers,
                const std::vector<Index>& picture_of) {
    Images& images = side.images;
    std::vector<std::string_view> swapped;
    std::vector<bool> turned(images.size());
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
            turned[image] = true;
            images.pixels.set(image, size);
        } else {
            side.doubts.resized.emplace_back(image, size);
        }
    }
    if (!swapped.empty()) require_upright_boxes(side, turned);
    const auto warn = [&](const auto& names, std::string_view what, std::string_view so) {
        if (names.empty()) return;
        side.warnings.push_back(
            concat(what, counted(names.size(), "picture"), " (", examples(names), ")", so));
    };
    warn(swapped, "the labels have width and height swapped for ",
         ". Their boxes fit the photo as it stands after its EXIF rotation, and are taken so");
    warn(unreadable, "the size cannot be read from the header of ", "");
}

}  // namespace

OptionalColumn<std::string> add_pictures(Annotations& side, const std::filesystem::path& folder,
                                         unsigned threads) {
    Listing listing = list_files(folder);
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
        side.warnings.push_back(concat(folder.string(), " has no picture for ",
                                       counted(lacking.size(), "image"), " (", examples(lacking),
                                       ")"));
        // In YOLO the pictures define the set, so no model was run on these.
        for (Index image = 0; image < picture_of.size() && side.format.starts_with("yolo");
             ++image) {
            if (picture_of[image] == none) side.doubts.pictureless.push_back(image);
        }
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
