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

    /// Throws Error if it is not UTF-8 text.
    explicit FileStart(std::string file);

    [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != not_found; }
    /// Whether it is JSON in which `key` stands in quotes.
    [[nodiscard]] bool has_key(std::string_view key) const {
        return syntax == Syntax::json && has(concat('"', key, '"'));
    }

    std::string path;
    std::string extension;
    std::string text;
    Syntax syntax = Syntax::lines;
};

struct Format {
    std::string_view name;
    Annotations (*read)(const Listing&, const ReadOptions&);
    /// The first format that a file shows is its own. Null for one that is only ever named.
    bool (*shows)(const FileStart&) = nullptr;
    /// The extension of its files, if it is read from a folder of many.
    std::string_view extension{};
};

template <auto Read>
Annotations from_one_file(const Listing& listing, const ReadOptions& options) {
    return Read(listing.path, options);
}

std::span<const Format> picture_formats();

}  // namespace detmetrics::io
