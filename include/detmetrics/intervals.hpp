// A 95% interval for every figure of one result, in every class and stratum.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/result.hpp"
#include "detmetrics/stats/bootstrap.hpp"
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
    Resampling resampling{};
    Index groups = 0;  ///< The images, or the groups of them, that were resampled.
};

namespace detail {

inline Matched matched(const Result& result) {
    const Evaluation& evaluation = *result.evaluation;
    return {evaluation.matcher(), evaluation.matches(), evaluation.outcomes()};
}

/// The intervals of the classes that `figures` lists, and of all together.
inline BreakdownIntervals intervals_of(const Breakdown& figures,
                                       std::span<ResampledStratum> model) {
    BreakdownIntervals result;
    resample_classes(
        model, figures.classes.names(),
        [](const ClassChoice& /*name*/) {
            return Needs{.counts = true, .curves = true, .best_f1 = true};
        },
        [&](const ClassChoice& name, const Resampled& resampled) {
            FigureIntervals& bounds =
                name ? result.classes.emplace_back(*name, FigureIntervals()).second
                     : result.overall;
            for (const Statistic& statistic : statistics) {
                if (statistic.form == Statistic::Form::given) continue;
                // Songs are merged anew at each threshold, so their best F1 is not in the matches.
                const bool resamplable =
                    !statistic.needs.best_f1 || model[0].data().remade_curves.empty();
                bounds.emplace_back(statistic.name, resamplable ? interval_of(statistic, model[0],
                                                                              name, resampled[0])
                                                                : std::nullopt);
            }
        });
    return result;
}

}  // namespace detail

/// A score threshold that a rule chose is held where it is.
inline Intervals intervals(const Result& result, const Resampling& resampling = {}) {
    const detail::Resamples resamples(result.data(), resampling);
    const detail::Bootstrap bootstrap{
        {detail::matched(result)}, result.settings.size_edges, resamples, result.settings.threads};
    Intervals all;
    all.resampling = resampling;
    all.groups = resamples.groups();
    bootstrap.for_each_stratum(
        "", [&](const std::string&, Index, std::span<detail::ResampledStratum> model) {
            static_cast<BreakdownIntervals&>(all) = detail::intervals_of(result, model);
        });
    for (const auto& entry : result.strata) {
        Named<BreakdownIntervals> levels;
        levels.resize(entry.second.size());
        bootstrap.for_each_stratum(entry.first, [&](const std::string& level, Index place,
                                                    std::span<detail::ResampledStratum> model) {
            levels[place] = {level, detail::intervals_of(entry.second[place].second, model)};
        });
        all.strata.emplace_back(entry.first, std::move(levels));
    }
    return all;
}

}  // namespace detmetrics
