// One model in one stratum: what every family of figures is worked out from.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/result.hpp"
#include "detmetrics/stats/blocks.hpp"
#include "detmetrics/stats/statistics.hpp"

namespace detmetrics::detail {

/// A class by name, since two models may number them differently. Empty means all together.
using ClassChoice = std::optional<std::string>;

/// A result, with its objects placed in blocks.
struct PlacedModel {
    const Result& result;
    const Blocks& blocks;
    std::vector<Index> block_of_detection = blocks.of_detections(matcher());

    [[nodiscard]] const Dataset& data() const { return result.data(); }
    [[nodiscard]] const Matcher& matcher() const { return result.evaluation->matcher(); }
    [[nodiscard]] const Matches& matches() const { return result.evaluation->matches(); }
};

struct Sample {
    const PlacedModel& model;
    std::span<const Index> images;
    const Scope& scope;
    const Ranking& ranking;
    std::span<const Outcome> outcomes;  ///< Within `scope`.

    /// The label that stands for all classes together.
    [[nodiscard]] Index all() const { return model.data().classes.size(); }
    /// `none` for a class that this model does not know.
    [[nodiscard]] Index label_of(const ClassChoice& name) const {
        return name ? model.data().classes.find(*name) : all();
    }
    /// The threads that are worth starting for this many rows.
    [[nodiscard]] unsigned threads_for(std::size_t rows) const {
        return rows > 100 ? model.result.settings.threads : 1;
    }
};

/// A figure of one class in each resample that defines it.
struct Resampled {
    Index label = 0;
    const Statistic& statistic;
    std::vector<double> averages{};
    double units = 0;  ///< The effective number that the figure rests on.
};

template <class Figures>
std::vector<double> averages_of(const Definition<Figures>& row, const std::vector<Figures>& all) {
    std::vector<double> averages;
    for (const Figures& figures : all) {
        if (const Figure average = row.average(figures)) averages.push_back(*average);
    }
    return averages;
}

}  // namespace detmetrics::detail
