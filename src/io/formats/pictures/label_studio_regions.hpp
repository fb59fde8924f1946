// The regions of one Label Studio annotation. Coordinates are percentages of the image, and a
// rectangle turns clockwise about its top left corner.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "io/formats/collector.hpp"
#include "io/parse/json_document.hpp"

namespace detmetrics::io {

/// What one control of the labelling interface said.
struct StudioResult {
    std::string control;
    std::string region;  ///< Its id. JSON-MIN has none.
    JsonNode whole;      ///< It has the image's size and the score.
    JsonNode value;
};

/// What all of a file's regions show.
struct StudioFacts {
    Dictionary labelling{};      ///< The controls that give labels.
    bool two_controls = false;   ///< Some region has labels from two of them.
    std::size_t two_labels = 0;  ///< Regions with several labels from one.
};

/// Each label becomes an attribute that is named after its control. Without the image's size, the
/// marks are in shares.
void add_studio_regions(const std::vector<StudioResult>& results, Frame& frame, StudioFacts& facts);

}  // namespace detmetrics::io
