// Finds an image by what another file calls it: its path, the end of its path, or its stem.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// `path` with forward slashes and no leading "./".
std::string portable_path(std::string_view path);

/// `path` without the extensions of pictures and label files. Other dots belong to the name.
std::string_view without_extension(std::string_view path);

/// The folder of `path` that names a split of a dataset: "train", "val" or "test". Or nothing.
std::string_view split_of(std::string_view path);

class ImageFinder {
public:
    /// From the surest to the loosest. One `elsewhere` has the name, but is in another folder.
    enum class Fit : std::uint8_t { path, file_name, stem, ambiguous, elsewhere, unknown };
    struct Found {
        Index image = none;
        Fit fit = Fit::unknown;
    };

    /// `others` are the images that will be looked for, if they are known.
    explicit ImageFinder(const Images& images, const Images* others = nullptr,
                         bool heed_folders = true);

    /// The one image that shares the longest ending with `name`: as it is spelt, or else in any
    /// case and spacing, or else without the prefix that Label Studio gives to one of the two.
    Found find(std::string_view name);

private:
    /// Images by key. A key that several images share finds none of them.
    struct Keys {
        Dictionary keys;
        std::vector<Index> images;

        void add(std::string_view key, Index image);
        [[nodiscard]] Found find(std::string_view key, Fit fit) const;
    };

    enum class Spelling : std::uint8_t { exact, loose, unprefixed };

    ImageFinder(const Images& images, const Images* others, bool heed_folders, Spelling spelling);
    [[nodiscard]] std::string spelt(std::string_view name, bool own) const;
    Found find_path(const std::string& path);
    void index_endings();
    [[nodiscard]] Found find_by_ending(std::string_view path) const;
    [[nodiscard]] bool in_another_plot(std::string_view path, std::string_view found) const;

    const Images& images_;
    const Images* others_;
    bool heed_folders_;
    Spelling spelling_;
    Keys paths_;
    // The rest are built only if some name is not an exact path.
    std::unique_ptr<ImageFinder> looser_;
    bool indexed_ = false;
    Keys stems_;  ///< Whole paths without their extensions.
    Keys endings_;
    Dictionary folders_;
    Dictionary other_folders_;
};

}  // namespace detmetrics::io
