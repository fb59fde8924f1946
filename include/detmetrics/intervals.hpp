// A 95% interval for every figure of one result, in every class and stratum.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/result.hpp"
#include "detmetrics/stats/stratum_figures.hpp"
#include "detmetrics/stats/uncertainty.hpp"

namespace detmetrics {

/// By the name of the figure. The sizes of the test set are not estimates, and are left out.
using FigureIntervals = Named<std::optional<Interval>>;

struct BreakdownIntervals {
    FigureIntervals overall{};
    Named<FigureIntervals> classes{};
};

/// Laid out as the Result is.
struct Intervals : BreakdownIntervals {
    Named<Named<BreakdownIntervals>> strata{};
    Resampling resampling{};  ///< With the condition that the images were in fact grouped by.
    Index groups = 0;         ///< How many groups, images or blocks were resampled.
    std::string resampled{};  ///< The same in words: "12 groups by site".
};

namespace detail {

/// The intervals of the classes that `shown` lists, and of all together.
inline BreakdownIntervals intervals_of(const Breakdown& shown, StratumFigures& figures,
                                       const Resamples& resamples) {
    const Sample& sample = figures.sample();
    std::vector<Index> labels;
    labels.reserve(shown.classes.size() + 1);
    for (const auto& entry : shown.classes) labels.push_back(sample.label_of(entry.first));
    labels.push_back(sample.all());
    std::vector<Index> place_of(sample.all() + 1);
    for (Index place = 0; place < labels.size(); ++place) place_of[labels[place]] = place;

    std::vector<FigureIntervals> bounds(labels.size());
    figures.resample(labels, resamples, [&](const Resampled& resampled) {
        const Statistic& statistic = resampled.statistic;
        if (statistic.form == Statistic::Form::given) return;
        const Index place = place_of[resampled.label];
        const ClassChoice name =
            place < shown.classes.size() ? shown.classes[place].first : ClassChoice();
        const Estimate estimate = figures.estimate(name, statistic);
        bounds[place].emplace_back(statistic.name, interval_of(estimate, resampled));
    });
    BreakdownIntervals result{.overall = std::move(bounds.back())};
    for (Index place = 0; place < shown.classes.size(); ++place)
        result.classes.emplace_back(shown.classes[place].first, std::move(bounds[place]));
    return result;
}

}  // namespace detail

/// A score threshold that a rule chose is held where it is.
inline Intervals intervals(const Result& result, Resampling resampling = {}) {
    if (resampling.group_by.empty()) resampling.group_by = result.settings.group_by;
    const detail::Sampling sampling = detail::sampling_of(result.evaluation->matcher(), resampling);
    const detail::PlacedModel model{result, sampling.blocks};
    const detail::Resamples of_units(sampling.units, resampling);
    std::optional<detail::Resamples> of_scenes;
    const auto bound = [&](const Breakdown& shown, detail::Stratum& stratum) {
        if (stratum.within_group && !of_scenes) of_scenes.emplace(sampling.scenes, resampling);
        return detail::intervals_of(shown, stratum.models[0],
                                    stratum.within_group ? *of_scenes : of_units);
    };
    Intervals all;
    all.resampling = resampling;
    all.resampling.group_by = sampling.group_by;
    all.groups = sampling.units.size();
    all.resampled = sampling.description;
    detail::for_each_stratum({&model, 1}, sampling, "", [&](detail::Stratum& whole) {
        static_cast<BreakdownIntervals&>(all) = bound(result, whole);
    });
    for (const auto& entry : result.strata) {
        Named<BreakdownIntervals> levels;
        levels.resize(entry.second.size());
        detail::for_each_stratum({&model, 1}, sampling, entry.first, [&](detail::Stratum& stratum) {
            levels[stratum.place] = {stratum.level,
                                     bound(entry.second[stratum.place].second, stratum)};
        });
        all.strata.emplace_back(entry.first, std::move(levels));
    }
    return all;
}

}  // namespace detmetrics
