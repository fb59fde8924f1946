// Walks the strata and classes of one model, or of several in step. All get the same resamples,
// which is what makes a comparison paired.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/stats/resampled_stratum.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics::detail {

/// What every stratum of an analysis shares.
struct Bootstrap {
    std::vector<Matched> models;  ///< On the same images and truths.
    const SizeEdges& edges;
    const Resamples& resamples;
    unsigned threads = 0;

    /// Calls `visit(level, place, evidence of each model)` for each stratum of `by`, or for the
    /// whole set if that is empty. `place` is the stratum's position in a Result.
    template <class Visit>
    void for_each_stratum(std::string_view by, const Visit& visit) const {
        if (by.empty()) {
            const std::vector<Index> images = every_row(models[0].matcher.data().images.size());
            const Scope everything;
            std::vector<ResampledStratum> resampled;
            resampled.reserve(models.size());
            for (const Matched& model : models) {
                resampled.emplace_back(model, images, everything, model.matcher.ranking(),
                                       resamples, threads);
            }
            return visit(std::string(), Index{0}, std::span(resampled));
        }
        std::vector<Strata> strata;
        strata.reserve(models.size());
        for (const Matched& model : models) strata.emplace_back(model.matcher, by, edges);
        for (Index scope = 0; strata[0].image_sets() > 0 && scope < strata[0].scopes(); ++scope)
            visit_scope(strata, scope, visit);
    }

private:
    template <class Visit>
    void visit_scope(std::span<const Strata> strata, Index number, const Visit& visit) const {
        std::vector<Scope> scopes;
        std::vector<std::vector<Outcome>> outcomes;
        const std::string name = strata[0].name(0, number);
        for (Index i = 0; i < models.size(); ++i) {
            // A level that only one model's detections have holds no truths, so it is left out.
            Index own = 0;
            while (own < strata[i].scopes() && strata[i].name(0, own) != name) ++own;
            if (own == strata[i].scopes()) return;
            scopes.push_back(strata[i].scope(own));
            outcomes.push_back(models[i].matcher.outcomes(scopes.back()));
        }
        for (Index set = 0; set < strata[0].image_sets(); ++set) {
            std::vector<Ranking> rankings(models.size());
            std::vector<ResampledStratum> resampled;
            resampled.reserve(models.size());
            for (Index i = 0; i < models.size(); ++i) {
                rankings[i] = strata[i].ranking(set);
                resampled.emplace_back(Matched{models[i].matcher, models[i].matches, outcomes[i]},
                                       strata[i].images(set), scopes[i], rankings[i], resamples,
                                       threads);
            }
            visit(strata[0].name(set, number), set * strata[0].scopes() + number,
                  std::span(resampled));
        }
    }
};

/// The figures of each model in each resample.
using Resampled = std::vector<std::vector<Metrics>>;

/// Calls `visit(class, resampled)` for each of `classes` that `needs_of(class)` asks anything of,
/// and last for all together. `classes` must include those that have truths.
template <class NeedsOf, class Visit>
void resample_classes(std::span<ResampledStratum> models, const std::vector<std::string>& classes,
                      const NeedsOf& needs_of, const Visit& visit) {
    const Needs pooled = needs_of(ClassChoice());
    const Index count = models[0].resamples().count();
    using Means = std::array<Mean, averaged_figures.size()>;
    std::vector<Means> means(pooled.curves ? models.size() * count : 0);
    Resampled resampled(models.size());
    const auto resample = [&](const ClassChoice& name, const Needs& needs) {
        for (Index i = 0; i < models.size(); ++i) resampled[i] = models[i].resample(name, needs);
    };
    const auto for_each_mean = [&](const auto& use) {
        for (Index i = 0; i < means.size(); ++i) {
            for (Index figure = 0; figure < averaged_figures.size(); ++figure)
                use(means[i][figure], resampled[i / count][i % count].*averaged_figures[figure]);
        }
    };
    for (const ClassChoice name : classes) {
        const Needs own = needs_of(name);
        Needs needs{.curves = pooled.curves && models[0].observed(name).truths > 0};
        needs.add(own);
        if (!needs.any()) continue;
        resample(name, needs);
        for_each_mean([](Mean& mean, const Figure& figure) { mean.add(figure); });
        if (own.any()) visit(name, resampled);
    }
    if (!pooled.any()) return;
    resample({}, pooled);
    for_each_mean([](const Mean& mean, Figure& figure) { figure = mean.value(); });
    visit(ClassChoice(), resampled);
}

}  // namespace detmetrics::detail
