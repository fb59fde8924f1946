// Tells the formats apart by a look at the start of a file.
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "io/formats/dialect.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::size_t telling_bytes = std::size_t{32} << 10U;

std::string file_format(const std::string& path) {
    if (is_picture(path)) throw Error(path, ": this is a picture, not labels");
    const FileStart file(path);
    if (file.text.empty() && file.extension != "txt") throw Error(path, ": the file is empty");
    if (file.text.starts_with("PK\3\4"))
        throw Error(path,
                    ": this is an archive or a workbook. Unpack it, or save the sheet as CSV");
    for (const Format& format : picture_formats()) {
        if (format.shows != nullptr && format.shows(file)) return std::string(format.name);
    }
    return file.syntax == FileStart::Syntax::json ? "coco" : file.text.empty() ? "yolo" : "csv";
}

/// The format of the first of `files` that shows one with a file for each image.
std::string text_format(const Listing& listing, const std::vector<std::string>& files) {
    std::size_t others = 0;
    for (const std::string& name : files) {
        const FileStart file(listing.path_of(name));
        for (const Format& format : picture_formats()) {
            if (format.extension == "txt" && format.shows != nullptr && format.shows(file))
                return std::string(format.name);
        }
        if (!file.text.empty() && ++others > 100) break;
    }
    return {};
}

}  // namespace

FileStart::FileStart(std::string file) : path(std::move(file)), extension(extension_of(path)) {
    const std::string bytes = File(path).read(0, telling_bytes);
    text = trimmed(bytes.substr(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    if (text.starts_with('{') || text.starts_with('[') || extension == "json") {
        syntax = Syntax::json;
    } else if (text.starts_with('<') || extension == "xml") {
        syntax = Syntax::xml;
    }
}

std::string recognise(Listing& listing, Side side) {
    if (std::string sound = sound_format(listing); !sound.empty()) return sound;
    if (listing.single_file()) return file_format(listing.path);
    const auto xml = listing.with_extension("xml");
    const auto json = listing.with_extension("json");
    const auto text = listing.with_extension("txt");
    const auto csv = listing.with_extension("csv");

    // The commonest kind of file with one image each. Text comes last, as it says the least.
    std::pair<std::size_t, std::string> best;
    for (const auto* files : {&xml, &json}) {
        if (files->size() <= best.first) continue;
        for (const std::size_t sample : {std::size_t{0}, files->size() / 2}) {
            const std::string format = file_format(listing.path_of((*files)[sample]));
            if (is_among(format, {"voc", "labelme"})) best = {files->size(), format};
        }
    }
    if (text.size() > best.first + 1 || best.first == 0) {
        if (std::string format = text_format(listing, text); !format.empty()) return format;
    }
    if (best.first > 0) return best.second;

    std::vector<std::string> whole = xml;
    for (const auto* files : {&json, &csv}) whole.insert(whole.end(), files->begin(), files->end());
    if (text.size() > whole.size()) return "text";
    if (whole.size() == 1) {
        listing = list_files(listing.path_of(whole.front()));
        return file_format(listing.path);
    }
    if (whole.size() > 1) {
        throw Error(listing.path.string(),
                    ": give one of the files in this folder: ", examples(whole));
    }
    // A model that finds nothing writes no file.
    std::error_code absent;
    if (side == Side::detections &&
        (listing.files.empty() || std::filesystem::is_directory(listing.path / "labels", absent)))
        return "text";
    throw Error(listing.path.string(),
                ": there are no label files (.xml, .txt, .json or .csv) in this folder");
}

}  // namespace detmetrics::io
