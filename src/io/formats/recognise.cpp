// Tells the formats apart by a look at the start of a file.
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "io/formats/formats.hpp"
#include "io/formats/sound/sound.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::size_t telling_bytes = std::size_t{32} << 10U;

std::string xml_format(std::string_view start) {
    return start.find("<annotations") == not_found ? "voc" : "cvat";
}

std::string json_format(std::string_view start) {
    const auto has = [&](std::string_view key) {
        return start.find(concat('"', key, '"')) != not_found;
    };
    const bool list = start.starts_with('[');
    if (has("from_name") || (list && has("original_width") && !has("bbox"))) return "label-studio";
    if (has("image_id") || has("file_name")) return "coco";
    if (has("_via_settings") || has("regions") || has("vid_list")) return "via";
    if (has("shapes") || has("imageData")) return "labelme";
    if (has("detection_categories") || (has("file") && (has("detections") || has("failure"))))
        return "megadetector";
    return list && !has("bbox") && (has("data") || has("annotator")) ? "label-studio" : "coco";
}

std::string file_format(const std::filesystem::path& path) {
    const std::string bytes = File(path).read(0, telling_bytes);
    std::string_view start = bytes;
    if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
    start = trimmed(start);
    const std::string extension = extension_of(path.native());
    if (start.empty() && extension != "txt") throw Error(path.string(), ": the file is empty");
    if (start.starts_with("PK\3\4")) {
        throw Error(path.string(),
                    ": this is an archive or a workbook. Unpack it, or save the sheet as CSV");
    }
    if (is_picture(path.native())) throw Error(path.string(), ": this is a picture, not labels");
    if (is_among(extension, {"yaml", "yml"})) return "yolo";
    if (start.starts_with('{') || start.starts_with('[') || extension == "json")
        return json_format(start);
    if (start.starts_with('<') || extension == "xml") return xml_format(start);
    if (start.find("region_shape_attributes") != not_found) return "via";
    const bool table = is_among(extension, {"csv", "tsv"});
    return !table && (start.empty() || starts_with_label_row(start)) ? "text" : "csv";
}

bool has_label_rows(const Listing& listing, const std::vector<std::string>& files) {
    std::size_t others = 0;
    for (const std::string& file : files) {
        const std::string start = File(listing.path_of(file)).read(0, telling_bytes);
        if (starts_with_label_row(start)) return true;
        if (!trimmed(start).empty() && ++others > 100) break;
    }
    return false;
}

}  // namespace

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
        if (has_label_rows(listing, text)) return "text";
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
