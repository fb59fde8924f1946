// An image in the output of MegaDetector or SpeciesNet, as any thread parses it.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/collector.hpp"
#include "io/parse/json_values.hpp"

namespace detmetrics::io {

/// Keeps the numbers of species apart from those of categories.
inline constexpr std::string_view species_prefix = "species:";

/// A classifier's best class.
struct Species {
    std::string name{};
    double score = 0;

    void offer(std::string_view other, double other_score) {
        if (name.empty() || other_score > score) *this = {std::string(other), other_score};
    }

    /// MegaDetector's tools hold both scores to a threshold, which is to hold the lower one to it.
    void give_to(Mark& mark) const {
        if (name.empty()) return;
        mark.label = concat(species_prefix, name);
        mark.score = std::min(*mark.score, score);
    }
};

struct TrapFrame : Frame {
    bool in_pixels = false;
    bool in_shares = false;
    bool listed = false;  ///< It has a list of detections.
    bool classified = false;
    bool failed = false;  ///< It says so.
    std::size_t suppressed = 0;
    Species of_whole_image{};
    /// Of a video: the frames that were run, and the frame of each mark.
    std::optional<std::vector<Index>> processed{};
    std::vector<Index> frame_of{};
};

/// With `species`, a detection takes its class from the classifier.
void parse_trap_image(json::object& image, bool species, TrapFrame& frame);

}  // namespace detmetrics::io
