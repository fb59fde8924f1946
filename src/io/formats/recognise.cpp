// Tells the formats apart by a look at the start of a file.
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "io/formats/dialect.hpp"
#include "io/formats/presence/presence.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Those of plain text come last, as they say the least.
constexpr auto label_extensions =
    std::to_array<std::string_view>({"xml", "json", "txt", "csv", "tsv", "rttm"});

Error unknown_format(const std::string& path) {
    return Error(path, ": this is in no format that detmetrics knows.\n", what_is_read());
}

const Format& file_format(const FileStart& file, const ReadOptions& options) {
    if (is_picture(file.path)) throw Error(file.path, ": this is a picture, not labels");
    if (file.text.starts_with("PK\3\4"))
        throw Error(file.path,
                    ": this is an archive or a workbook. Unpack it, or save the sheet as CSV");
    if (!file.is_text) throw not_utf8(file.path);
    if (const Format* format = format_of(file, options)) return *format;
    if (file.text.empty() && file.extension == "txt") return format_named("yolo");
    if (file.text.empty()) throw Error(file.path, ": the file is empty");
    // That reader says which columns it lacks.
    const bool table = is_among(file.extension, {"csv", "tsv"}) || !options.csv.empty() ||
                       file.text.find_first_of(",;\t") < file.text.find('\n');
    if (file.syntax == FileStart::Syntax::lines && table) return format_named("csv");
    throw unknown_format(file.path);
}

/// The format that the first telling one of `files` shows, if it is read from a folder.
const Format* folder_format(const Listing& listing, const std::vector<std::string>& files,
                            const ReadOptions& options) {
    int others = 0;
    for (const std::string& name : files) {
        const FileStart file(listing.path_of(name));
        const Format* format = format_of(file, options);
        if (format != nullptr && !format->extension.empty()) {
            if (!file.is_text) throw not_utf8(file.path);
            return format;
        }
        if (!file.text.empty() && ++others > 100) break;
    }
    return nullptr;
}

using FilesByExtension = std::map<std::string, std::vector<std::string>, std::less<>>;

/// A tool may save each image's labels in two formats. But no image may have only the other one.
/// Returns the files that were passed over as no labels of one image.
std::vector<std::string> require_one_format(const Listing& listing, const FilesByExtension& files,
                                            const Format& taken, const ReadOptions& options) {
    Dictionary stems;
    std::vector<std::string> passed_over;
    const auto stem = [](std::string_view file) {
        return without_extension(file_name_of(file.substr(0, file.rfind('.'))));
    };
    for (const auto& [extension, names] : files) {
        if (extension == taken.extension) continue;
        if (const auto own = files.find(taken.extension); stems.size() == 0 && own != files.end()) {
            for (const std::string& name : own->second) stems.intern(stem(name));
        }
        for (const std::string& name : names) {
            if (stems.find(stem(name)) != none || is_side_file(name)) continue;
            const FileStart file(listing.path_of(name));
            if (!file.is_text && extension != "csv") throw not_utf8(file.path);
            const Format* other = format_of(file, options);
            // A file of the whole set is about one image if it is named after one that it holds.
            const bool of_one = other != nullptr && other->extension != any_extension &&
                                (!other->extension.empty() || file.has(concat(stem(name), '.')));
            if (!of_one) {
                passed_over.push_back(name);
                continue;
            }
            throw Error(listing.path.string(), ": most of its files are ", taken.name, ", but ",
                        name, " is ", other->name, ". Convert them to one format, or pass --",
                        options.side == Side::truth ? "truth" : "detections", "-format ",
                        taken.name, " to read only those");
        }
    }
    return passed_over;
}

}  // namespace

FileStart::FileStart(std::string file, std::string_view content)
    : path(std::move(file)), extension(extension_of(path)) {
    constexpr std::size_t telling_bytes = std::size_t{32} << 10U;
    std::string bytes = content.empty() ? File(path).read(0, telling_bytes)
                                        : std::string(content.substr(0, telling_bytes));
    if (bytes.size() == telling_bytes) {
        // The last character may be cut.
        while (!bytes.empty() && static_cast<signed char>(bytes.back()) < 0) bytes.pop_back();
    }
    is_text = is_utf8_text(bytes);
    if (bytes.starts_with(byte_order_mark)) bytes.erase(0, byte_order_mark.size());
    text = trimmed(bytes);
    if (text.starts_with('{') || text.starts_with('[') || extension == "json") {
        syntax = Syntax::json;
    } else if (text.starts_with('<') || extension == "xml") {
        syntax = Syntax::xml;
    }
}

const Format* format_of(const FileStart& file, const ReadOptions& options) {
    if (file.text.empty() && file.extension != "rttm") return nullptr;
    for (const Format& format : presence_formats()) {
        if (format.shows(file)) return &format;
    }
    if (file.syntax == FileStart::Syntax::lines) {
        if (const auto table = table_format(file.text, options); !table.empty())
            return &format_named(table);
    }
    for (const Format& format : all_formats().subspan(presence_formats().size())) {
        if (format.shows != nullptr && format.shows(file)) return &format;
    }
    return nullptr;
}

bool is_side_file(std::string_view path) {
    const std::string name = lowercase(file_name_of(path));
    const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
    const auto ends = [&](std::string_view word) { return stem.ends_with(word); };
    return name.starts_with("readme") || name.ends_with(".list.txt") ||
           std::ranges::any_of(std::array{"classes", "names", "notes", "params", "_list", "_log"},
                               ends) ||
           is_among(stem, {"labels", "license", "licence", "log", "settings", "config", "metadata",
                           "species", "train", "val", "valid", "test"});
}

const Format& recognise(Listing& listing, const ReadOptions& options,
                        std::vector<std::string>& passed_over) {
    if (listing.single_file())
        return file_format(FileStart(listing.path.string(), options.csv), options);
    if (const Format* package = package_format(listing)) return *package;
    FilesByExtension files;
    for (const std::string& file : listing.files) {
        std::string extension = extension_of(file);
        if (std::ranges::count(label_extensions, extension) > 0)
            files[std::move(extension)].push_back(file);
    }
    // Only the commonest kind of file counts: a table of shifts may lie among labels of pictures.
    const Format* best = nullptr;
    std::ptrdiff_t most = -1;
    for (const std::string_view extension : label_extensions) {
        const std::vector<std::string>& names = files[std::string(extension)];
        const auto weight = std::ssize(names) - (is_among(extension, {"xml", "json"}) ? 0 : 1);
        if (const Format* format = weight > most ? folder_format(listing, names, options) : nullptr)
            std::tie(best, most) = std::pair(format, weight);
    }
    if (best != nullptr) {
        if (best->extension != any_extension)
            passed_over = require_one_format(listing, files, *best, options);
        return *best;
    }

    std::vector<std::string> whole;
    for (const char* extension : {"xml", "json", "csv", "tsv"})
        whole.insert(whole.end(), files[extension].begin(), files[extension].end());
    if (files["txt"].size() > whole.size()) {
        for (const std::string& name : files["txt"]) {
            const FileStart file(listing.path_of(name));
            if (file.text.empty() || is_side_file(name)) continue;
            if (!file.is_text || is_digit(file.text.front()))
                break;  // Its reader says what is wrong.
            throw unknown_format(file.path);
        }
        return format_named("yolo");
    }
    if (whole.size() == 1)
        return recognise(listing = list_files(listing.path_of(whole.front())), options,
                         passed_over);
    for (const std::string& name : whole) {
        if (const FileStart file(listing.path_of(name)); !file.is_text) throw not_utf8(file.path);
    }
    if (whole.size() > 1)
        throw Error(listing.path.string(),
                    ": give one of the files in this folder: ", examples(whole));
    // A model that finds nothing writes no file.
    std::error_code absent;
    if (options.side == Side::detections &&
        (listing.files.empty() || std::filesystem::is_directory(listing.path / "labels", absent)))
        return format_named("yolo");
    throw Error(listing.path.string(),
                ": there are no label files (.xml, .txt, .json or .csv) in this folder");
}

}  // namespace detmetrics::io
