// Every family of figures behind one face, and the walk through the strata of one model or of
// several in step.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "detmetrics/stats/count_family.hpp"
#include "detmetrics/stats/curve_figures.hpp"
#include "detmetrics/stats/sampling.hpp"
#include "detmetrics/stats/timeline_family.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics::detail {

/// A family that is listed here has intervals, and rules can name its figures.
using Families =
    std::tuple<SummedFigures<CountFamily>, CurveFigures, SummedFigures<TimelineFamily>>;

inline const std::vector<const Statistic*>& statistics() {
    static const auto all = []<class... Family>(const std::tuple<Family...>* /*kinds*/) {
        std::vector<const Statistic*> rows;
        const auto add = [&](const auto& table) {
            for (const Statistic& row : table) rows.push_back(&row);
        };
        (add(Family::table), ...);
        return rows;
    }(static_cast<const Families*>(nullptr));
    return all;
}

/// The statistic called `name`, or null.
inline const Statistic* find_statistic(std::string_view name) {
    const auto found = std::ranges::find(statistics(), name, &Statistic::name);
    return found == statistics().end() ? nullptr : *found;
}

/// The figures of one sample. Each is worked out when it is first asked for.
class StratumFigures {
public:
    explicit StratumFigures(const Sample& sample) : sample_(sample) {}

    [[nodiscard]] const Sample& sample() const { return sample_; }

    const Metrics& observed(const ClassChoice& name) {
        return std::get<CurveFigures>(families_).observed(sample_, sample_.label_of(name));
    }

    Estimate estimate(const ClassChoice& name, const Statistic& statistic) {
        return ask<Estimate>(statistic, [&](auto& family, const auto& row) {
            return family.estimate(sample_, sample_.label_of(name), row);
        });
    }

    /// The figure's average must be defined.
    Linear linearise(const ClassChoice& name, const Statistic& statistic) {
        return ask<Linear>(statistic, [&](auto& family, const auto& row) {
            return family.linearise(sample_, sample_.label_of(name), row);
        });
    }

    /// Calls `visit(Resampled)` for the figures of `labels`, which must hold the classes that have
    /// truths, and end with all together.
    template <class Visit>
    void resample(std::span<const Index> labels, const Resamples& resamples, const Visit& visit) {
        std::apply([&](auto&... each) { (each.resample(sample_, labels, resamples, visit), ...); },
                   families_);
    }

private:
    template <class Answer, class Question>
    Answer ask(const Statistic& statistic, const Question& question) {
        Answer answer;
        const auto ask_one = [&]<class Family>(Family& family) {
            for (const auto& row : Family::table) {
                if (&row == &statistic) answer = question(family, row);
            }
        };
        std::apply([&](auto&... each) { (ask_one(each), ...); }, families_);
        return answer;
    }

    Sample sample_;
    Families families_;
};

struct Stratum {
    std::string level{};
    Index place = 0;  ///< Its position in a Result.
    /// The levels of its axis are the groups that were chosen by default, or parts of them. Then it
    /// is about one group alone, and the scenes within that are its units.
    bool within_group = false;
    std::vector<StratumFigures> models{};
};

inline bool lies_within_groups(const Strata& strata, const Sampling& sampling) {
    if (sampling.stated || sampling.group_by.empty() || strata.image_sets() < 2) return false;
    for (Index set = 0; set < strata.image_sets(); ++set) {
        const std::span<const Index> images = strata.images(set);
        const auto apart = [&](Index a, Index b) {
            return sampling.unit_of(a) != sampling.unit_of(b);
        };
        if (std::ranges::adjacent_find(images, apart) != images.end()) return false;
    }
    return true;
}

/// Calls `visit(Stratum&)` for each stratum of `by`, or for the whole set if that is empty. The
/// `models` are on the same images and truths.
template <class Visit>
void for_each_stratum(std::span<const PlacedModel> models, const Sampling& sampling,
                      std::string_view by, const Visit& visit) {
    if (by.empty()) {
        const std::vector<Index> images = every_row(models[0].data().images.size());
        const Scope everything;
        Stratum whole;
        for (const PlacedModel& model : models) {
            whole.models.emplace_back(Sample{model, images, everything, model.matcher().ranking(),
                                             model.result.evaluation->outcomes()});
        }
        return visit(whole);
    }
    std::vector<Strata> strata;
    std::vector<Dictionary> scope_names(models.size());
    for (const PlacedModel& model : models) {
        const Strata& own =
            strata.emplace_back(model.matcher(), by, models[0].result.settings.size_edges);
        for (Index scope = 0; own.image_sets() > 0 && scope < own.scopes(); ++scope)
            scope_names[strata.size() - 1].intern(own.name(0, scope));
    }
    const bool within_group = lies_within_groups(strata[0], sampling);
    for (Index number = 0; number < scope_names[0].size(); ++number) {
        std::vector<Scope> scopes;
        std::vector<std::vector<Outcome>> outcomes;
        for (Index i = 0; i < models.size(); ++i) {
            const Index own = scope_names[i].find(scope_names[0][number]);
            if (own == none) break;
            scopes.push_back(strata[i].scope(own));
            outcomes.push_back(models[i].matcher().outcomes(scopes.back()));
        }
        // A level that only one model's detections have holds no truths, so it is left out.
        for (Index set = 0; scopes.size() == models.size() && set < strata[0].image_sets(); ++set) {
            std::vector<Ranking> rankings(models.size());
            Stratum stratum{strata[0].name(set, number), set * strata[0].scopes() + number,
                            within_group};
            for (Index i = 0; i < models.size(); ++i) {
                rankings[i] = strata[i].ranking(set);
                stratum.models.emplace_back(
                    Sample{models[i], strata[i].images(set), scopes[i], rankings[i], outcomes[i]});
            }
            check_interrupt();
            visit(stratum);
        }
    }
}

}  // namespace detmetrics::detail
