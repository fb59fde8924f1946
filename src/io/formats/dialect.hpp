// A format is a row of data: its name, how the start of a file shows it, and its reader.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {

/// The first bytes of a file, without a byte order mark or white space around them.
struct FileStart {
    enum class Syntax : std::uint8_t { lines, json, xml };

    /// `content` stands for the file, if it is given.
    explicit FileStart(std::string file, std::string_view content = {});

    [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != not_found; }
    /// Whether it is JSON in which `key` stands in quotes.
    [[nodiscard]] bool has_key(std::string_view key) const {
        return syntax == Syntax::json && has(concat('"', key, '"'));
    }

    std::string path;
    std::string extension;
    std::string text;
    Syntax syntax = Syntax::lines;
    bool is_text = true;  ///< In UTF-8.
};

struct Format {
    std::string_view name;
    Annotations (*read)(const Listing&, const ReadOptions&);
    /// The first format that a file shows is its own. Null for one that is only ever named.
    bool (*shows)(const FileStart&) = nullptr;
    /// The extension of its files, if it is read from a folder of many.
    std::string_view extension{};
};

/// The `extension` of formats that may lie in one folder together, as those of sound do.
inline constexpr std::string_view any_extension = "*";

template <auto Read>
Annotations from_one_file(const Listing& listing, const ReadOptions& options) {
    return Read(listing.path, options);
}

std::span<const Format> presence_formats();
std::span<const Format> sound_formats();
std::span<const Format> picture_formats();
std::span<const Format> all_formats();

/// Throws Error if there is none.
const Format& format_named(std::string_view name);

/// The format that a file shows, or null.
const Format* format_of(const FileStart& file, const ReadOptions& options);

/// The format of a file or a folder. If a folder holds its labels in one file, narrows `listing` to
/// that. Throws Error if it is in none, or in several. Names the files of no labels that it
/// `passed_over`.
const Format& recognise(Listing& listing, const ReadOptions& options,
                        std::vector<std::string>& passed_over);

/// Whether a file is named like the notes, lists and settings that lie among labels.
bool is_side_file(std::string_view path);

/// A sentence that lists the formats.
std::string what_is_read();

/// Tidies the classes that a reader found, and gives numbers the `names` in that file, if any.
void name_classes(Annotations& side, const std::filesystem::path& names);

}  // namespace detmetrics::io
