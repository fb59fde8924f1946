// What the numbers after a class mean. Ultralytics writes a box, a box and its keypoints, or the
// corners of an outline, and then perhaps a score and perhaps a track's id. Other tools put the
// score first, or give a box by its corners. No row says which, so a folder's first rows must.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/box.hpp"
#include "io/formats/collector.hpp"
#include "io/formats/pictures/text/label_rows.hpp"

namespace detmetrics::io {

using Numbers = std::span<const double>;

/// The numbers after the class. They last until this thread's next call.
Numbers numbers_in(Words row);

struct RowLayout {
    std::string format{};
    BoxFormat four = BoxFormat::cxcywh;
    bool shares = true;
    bool numbered = true;
    std::size_t keypoint_numbers = 0;  ///< After the box. They are passed over.
    /// One number more than the shape needs is a score, unless it is a track's id.
    bool extra_first = false;
    bool extra_is_track = false;
    bool score_and_track = false;  ///< Rows may end in both.

    void fill(Mark& mark, Words row) const;
};

/// `keypoint_numbers` is what the dataset's data.yaml says, if it has one. Adds what it settled to
/// `notes`, and throws Error if the rows fit two layouts.
RowLayout find_row_layout(const Listing& labels, const ReadOptions& options,
                          std::optional<std::size_t> keypoint_numbers,
                          std::vector<std::string>& notes);

}  // namespace detmetrics::io
