// The formats of sounds, and the reading of a file or a folder in any mix of them.
#include <algorithm>
#include <array>

#include "io/formats/dialect.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

void read_sound_file(const FileStart& file, std::string_view format, SoundCollector& sounds) {
    if (format == "birdbox") return read_sound_json(file.path, sounds);
    if (format == "rttm") return read_rttm(file.path, sounds);
    // A file that showed a format, and not by its rows, did so by its header.
    const ReadOptions& options = sounds.options();
    const bool headed = options.format.empty()
                            ? !format.empty() && sound_rows_format(file.text).empty()
                            : is_among(format, {"raven", "soundscape"}) ||
                                  !table_format(file.text, options).empty();
    return headed ? read_sound_table(file.path, sounds) : read_sound_rows(file.path, sounds);
}

/// BirdNET-Analyzer's tables of all recordings, which repeat its files for each and one another.
bool is_combined_table(std::string_view file) { return file_name_of(file).starts_with("BirdNET_"); }

std::vector<std::string> sound_files(const Listing& listing) {
    if (listing.single_file()) return listing.files;
    std::vector<std::string> files;
    for (const std::string& file : listing.files) {
        if (is_among(extension_of(file), {"txt", "csv", "tsv", "rttm", "json"}))
            files.push_back(file);
    }
    // Its combined Audacity labels do not name their recordings, so they are the last resort.
    const auto table = std::ranges::find_if(files, [](const std::string& file) {
        return is_combined_table(file) && !is_side_file(file) && file.find("Audacity") == not_found;
    });
    const bool for_each = std::ranges::any_of(files, is_named_by_tool);
    if (table == files.end() && !for_each) return files;
    const std::string kept(for_each ? "" : file_name_of(*table));
    std::erase_if(files, [&](const std::string& file) {
        return is_combined_table(file) && file_name_of(file) != kept;
    });
    return files;
}

Annotations read_sound(const Listing& listing, const ReadOptions& options) {
    SoundCollector sounds(options);
    Annotations& side = sounds.annotations();
    std::vector<std::string> unknown;
    Dictionary extensions;
    for (const std::string& name : sound_files(listing)) {
        const FileStart file(listing.path_of(name), options.csv);
        const Format* shown = format_of(file, options);
        std::string_view format =
            shown != nullptr && shown->extension == any_extension ? shown->name : "";
        if (listing.single_file() && !options.format.empty()) format = options.format;
        if (format.empty() && is_side_file(name)) continue;
        if (format.empty() && !file.text.empty()) format = options.format;
        if (!file.is_text) throw not_utf8(file.path);
        if (format.empty() && !file.text.empty()) {
            unknown.push_back(name);
            continue;
        }
        extensions.intern(file.extension);
        if (side.format.empty()) side.format = format;
        sounds.open(file.path, name);
        read_sound_file(file, format, sounds);
    }
    for (const std::string& name : unknown) {
        if (extensions.find(extension_of(name)) == none && !is_named_by_tool(name)) continue;
        throw Error(listing.path_of(name),
                    ": it lies among files of sounds, but is in no format of sounds that ",
                    "detmetrics knows. Move it away, or name its columns with --column start=NAME "
                    "--column end=NAME");
    }
    if (!unknown.empty())
        side.notes.push_back(
            concat("passed over ", examples(unknown), " in ", listing.path.string()));
    return std::move(sounds).finish(listing.path.string());
}

bool shows_birdbox(const FileStart& file) {
    return file.has_key("detmetrics.sound") ||
           ((file.has_key("freq_low_hz") || file.has_key("audio_file") ||
             file.has_key("audio_files")) &&
            !file.has_key("bbox") && !file.has_key("images"));
}

/// Tables with a header are told by that: see parse/headers.hpp.
constexpr auto sound_dialects = std::to_array<Format>({
    {"birdbox", read_sound, shows_birdbox, any_extension},
    {"rttm", read_sound,
     [](const FileStart& file) {
         return file.extension == "rttm" || sound_rows_format(file.text) == "rttm";
     },
     any_extension},
    {"dcase", read_sound,
     [](const FileStart& file) { return sound_rows_format(file.text) == "dcase"; }, any_extension},
    {"birdnet", read_sound,
     [](const FileStart& file) { return sound_rows_format(file.text) == "birdnet"; },
     any_extension},
    {"hawkears", read_sound,
     [](const FileStart& file) { return sound_rows_format(file.text) == "hawkears"; },
     any_extension},
    {"audacity", read_sound,
     [](const FileStart& file) { return sound_rows_format(file.text) == "audacity"; },
     any_extension},
    {"raven", read_sound, nullptr, any_extension},
    {"soundscape", read_sound, nullptr, any_extension},
});

}  // namespace

std::span<const Format> sound_formats() { return sound_dialects; }

}  // namespace detmetrics::io
