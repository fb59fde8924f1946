// Estimates, linear terms and resamples for the figures of a ranking, which are not sums. Nothing
// is matched again: the cached matches are reweighted and go through the same accumulation.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/stats/linear.hpp"
#include "detmetrics/stats/replay.hpp"
#include "detmetrics/stats/sample.hpp"
#include "detmetrics/stats/slopes.hpp"

namespace detmetrics::detail {

struct CurveDefinition : Definition<Metrics> {
    /// Whether it is one of the `averaged_figures`, which keep to the protocol's cap and ties.
    bool averaged;
    Lanes lanes;  ///< Those that it is the mean over. 0 for the protocol's own choice.
    Slopes (*slopes)(std::span<const Step>, const Metrics& observed);  ///< Null if it has none.
};

inline constexpr auto curve_statistics = [] {
    using enum Statistic::Better;
    using enum Statistic::Form;
    using enum Statistic::Over;
    using M = Metrics;
    constexpr Definition<M>::Read truths = figure_of<&M::truths>;
    constexpr Lanes at_50 = 1U << lane_50;
    constexpr Lanes at_75 = 1U << lane_75;
    // clang-format off
    return std::to_array<CurveDefinition>({
        {{{"ap", higher, share, objects, 0.1}, figure_of<&M::ap>, truths}, true, 0, area_slopes},
        {{{"ap50", higher, share, objects, 0.5}, figure_of<&M::ap50>, truths}, true, at_50, area_slopes},
        {{{"ap75", higher, share, objects, 0.5}, figure_of<&M::ap75>, truths}, true, at_75, area_slopes},
        {{{"ar", higher, share, objects, 0.1}, figure_of<&M::ar>, truths}, true, 0, recall_slopes},
        {{{"ap_at_threshold", higher, share, objects, 0.5}, figure_of<&M::ap_at_threshold>, truths}, true, in_force, area_slopes},
        {{{"roc_auc", higher, share, objects, 0.1}, figure_of<&M::roc_auc>, truths}, true, in_force, roc_auc_slopes},
        {{{"best_f1", higher, share, objects, 0.4}, figure_of<&M::best_f1>, truths}, false, in_force, best_f1_slopes},
        {{{"best_score", neither, number, objects, 0}, figure_of<&M::best_score>, truths}, false, in_force, nullptr},
    });
    // clang-format on
}();

class CurveFigures {
    using Row = CurveDefinition;

public:
    static constexpr const auto& table = curve_statistics;

    /// A mean over classes is as sure as its rare classes let it be.
    Estimate estimate(const Sample& sample, Index label, const Row& row) {
        // Songs are merged anew at each threshold, so their best F1 is not in the matches.
        if (!row.averaged && !sample.model.data().remade_curves.empty())
            return {.value = row.value(observed(sample, label))};
        Estimate estimate = row.estimate(observed(sample, label));
        if (label != sample.all() || !row.averaged) return estimate;
        double reciprocals = 0;
        for (const Index each : present_)
            reciprocals += on_grid(1 / static_cast<double>(observed(sample, each).truths));
        estimate.trials = ratio(present_.size() * present_.size(), reciprocals).value_or(0);
        return estimate;
    }

    const Linear& linearise(const Sample& sample, Index label, const Row& row) {
        if (!observed_) observe(sample);
        const auto [entry, is_new] = linear_.try_emplace(std::pair(&row, label));
        if (is_new) {
            const bool mean = label == sample.all() && row.averaged;
            entry->second = mean ? mean_of_classes(sample, row) : of_ranking(sample, label, row);
        }
        return entry->second;
    }

    /// Calls `visit(Resampled)` for each figure of each of `labels`, which must hold the classes
    /// that have truths, and end with all together.
    template <class Visit>
    void resample(const Sample& sample, std::span<const Index> labels, const Resamples& resamples,
                  const Visit& visit) {
        std::vector<std::array<Mean, averaged_figures.size()>> means(resamples.count());
        const std::vector<Metrics> images = resamples.map(
            std::vector<Metrics>(resamples.count()), 1, [&](Batch batch, std::span<Metrics> drawn) {
                for (const Index image : sample.images) {
                    const Index unit = resamples.unit_of(sample.model.blocks.first_on(image));
                    for (Index i = 0; i < drawn.size(); ++i) drawn[i].images += batch[unit][i];
                }
            });
        for (const Index label : labels) {
            if (observed(sample, label).truths == 0 || !sample.model.data().detections.scored()) {
                for (const Row& row : table) visit(Resampled{label, row});
                continue;
            }
            const bool pooled = label == sample.all();
            std::vector<Metrics> drawn = draw(sample, label, resamples, images);
            for (Index i = 0; i < drawn.size(); ++i) {
                for (Index figure = 0; figure < averaged_figures.size(); ++figure) {
                    Figure& value = drawn[i].*averaged_figures[figure];
                    if (pooled) value = means[i][figure].value();
                    if (!pooled) means[i][figure].add(value);
                }
            }
            std::array<std::vector<Term>, 2> truths;  // As they weigh when pooled, and in a mean.
            for (const Index each : pooled ? std::span(present_) : std::span(&label, 1)) {
                const double weight = on_grid(1.0 / size_of(truths_[each]));
                for (const Index block : truths_[each]) {
                    truths[0].push_back({resamples.unit_of(block), 1});
                    truths[1].push_back({resamples.unit_of(block), weight});
                }
            }
            const std::array units{effective_count(sum_by_block(truths[0])),
                                   effective_count(sum_by_block(truths[1]))};
            for (const Row& row : table)
                visit(Resampled{label, row, averages_of(row, drawn), units[row.averaged ? 1 : 0]});
        }
    }

    const Metrics& observed(const Sample& sample, Index label) {
        if (!observed_) observe(sample);
        if (label == sample.all()) return observed_->overall;
        return label == none ? absent_ : observed_->classes[label].second;
    }

private:
    void observe(const Sample& sample) {
        const PlacedModel& model = sample.model;
        const Matcher& matcher = model.matcher();
        const bool most = 4 * sample.images.size() > model.data().images.size();
        observed_ = summarise(matcher, tally(matcher, model.matches(), sample.images, sample.scope),
                              sample.ranking, sample.outcomes, true, most ? matcher.threads() : 1);
        std::vector<Index> rows;
        for (const Index image : sample.images) {
            for (const Index row : matcher.truths_on(image)) {
                if (matcher.counted(row) && sample.scope.has_truth(row)) rows.push_back(row);
            }
        }
        truths_ = group_by(
            rows.size(), sample.all(), [&](Index i) { return model.data().truths.label[rows[i]]; },
            [&](Index i) { return model.blocks.of_truth(rows[i]); });
        for (Index label = 0; label < sample.all(); ++label) {
            if (!truths_[label].empty()) present_.push_back(label);
        }
    }

    [[nodiscard]] std::span<const Index> truth_blocks(const Sample& sample, Index label) const {
        return label == sample.all() ? std::span(truths_.items) : truths_[label];
    }

    static std::span<const Index> ranked(const Sample& sample, Index label) {
        return label == sample.all() ? std::span(sample.ranking.pooled)
                                     : sample.ranking.by_class[label];
    }

    Linear of_ranking(const Sample& sample, Index label, const Row& row) {
        const PlacedModel& model = sample.model;
        const Matcher& matcher = model.matcher();
        const Protocol& protocol = matcher.rules().protocol;
        const Metrics& metrics = observed(sample, label);
        if (row.slopes == nullptr) return {};
        const bool presence = matcher.rules().measure == Measure::identity;
        const auto slopes_of =
            presence && row.slopes == area_slopes ? presence_ap_slopes : row.slopes;
        Lanes lanes = presence ? in_force : row.lanes;
        if (lanes == 0)
            lanes = protocol.averages_thresholds ? without(matcher.rules().lanes(), in_force)
                                                 : in_force;
        std::vector<Index> rows;
        for (const Index each : ranked(sample, label)) {
            const bool capped =
                row.averaged && matcher.capped() > 0 && matcher.depth(each) >= protocol.cap;
            const Outcome outcome = sample.outcomes[each];
            if (!capped && ((outcome.hit | outcome.false_alarm) & lanes) != 0) rows.push_back(each);
        }
        const std::span<const double> scores = model.data().detections.score;
        Sweep sweep;
        sweep.run(rows, sample.outcomes, scores, {.lanes = lanes, .every_score = presence},
                  unweighted);

        const double share = 1.0 / std::popcount(lanes);
        LaneSlopes slopes;
        Slopes mean;
        for_each_lane(lanes, [&](Index lane) {
            slopes[lane] = slopes_of(sweep.steps(lane), metrics);
            for (const auto part : {&Slopes::value, &Slopes::per_truth, &Slopes::per_image})
                mean.*part += slopes[lane].*part * share;
        });
        // The images' slope only offsets the detections'. Where those are few, the truths carry it.
        const double offset =
            mean.per_image * static_cast<double>(metrics.truths + metrics.empty_images);
        const bool dense = offset != 0 && 20 * rows.size() > sample.images.size();
        mean.per_image = offset / static_cast<double>(sample.images.size());
        if (!dense) mean.per_truth += offset / static_cast<double>(metrics.truths);
        std::vector<Term> terms;
        const double weight = on_grid(1 / static_cast<double>(metrics.truths));
        for (const Index block : truth_blocks(sample, label))
            terms.push_back({block, weight, on_grid(mean.per_truth)});
        for (Index i = 0; dense && i < sample.images.size(); ++i)
            terms.push_back({model.blocks.first_on(sample.images[i]), 0, on_grid(mean.per_image)});
        for_each_slope(
            rows, sample.outcomes, scores, sweep, lanes, slopes, [&](Index each, double slope) {
                terms.push_back({model.block_of_detection[each], 0, on_grid(slope * share)});
            });
        return {mean.value, sum_by_block(std::move(terms))};
    }

    /// A block also moves the mean through the weight that it gives to better and worse classes.
    Linear mean_of_classes(const Sample& sample, const Row& row) {
        std::vector<const Linear*> classes;
        Mean mean;
        for (const Index label : present_) {
            if (!row.value(observed(sample, label))) continue;
            mean.add(classes.emplace_back(&linearise(sample, label, row))->value);
        }
        const double value = mean.value().value_or(0);
        const auto count = static_cast<double>(classes.size());
        std::vector<Term> terms;
        for (const Linear* own : classes) {
            for (const auto& [block, weight, shift] : own->terms) {
                terms.push_back({block, on_grid(weight / count),
                                 on_grid((shift + (own->value - value) * weight) / count)});
            }
        }
        return {value, sum_by_block(std::move(terms))};
    }

    /// The figures of a class in each resample. Of all together, only those that are not means.
    std::vector<Metrics> draw(const Sample& sample, Index label, const Resamples& resamples,
                              const std::vector<Metrics>& images) {
        const Metrics& whole = observed(sample, label);
        const PlacedModel& model = sample.model;
        const Rules& rules = model.matcher().rules();
        const bool pooled = label == sample.all();
        const SweepPlan plan{rules.lanes(), rules.protocol.ties == Ties::one_step,
                             rules.measure == Measure::identity};
        const auto unit_of = [&](Index row) {
            return resamples.unit_of(model.block_of_detection[row]);
        };
        const std::span<const Index> rows = ranked(sample, label);
        const Replay curves(model.matcher(), pooled ? rows.first(0) : rows, sample.outcomes, plan,
                            rules.protocol.cap, unit_of);
        const Replay best(model.matcher(), rows, sample.outcomes, {}, none, unit_of);
        const std::span<const Index> truths = truth_blocks(sample, label);
        const auto fill = [&, scratch = Replay::Scratch()](Batch batch,
                                                           std::span<Metrics> drawn) mutable {
            for (const Index block : truths) {
                for (Index i = 0; i < drawn.size(); ++i)
                    drawn[i].truths += batch[resamples.unit_of(block)][i];
            }
            // Presence ranks every unit, but for the share in which the class is ignored.
            for (Metrics& metrics : drawn) {
                const Figure units =
                    ratio(metrics.images * (whole.truths + whole.empty_images), whole.images);
                metrics.empty_images = std::max(std::llround(*units) - metrics.truths, 0LL);
                metrics.tn = whole.tn;
            }
            curves.run(batch, pooled ? 0 : size_of(drawn), scratch,
                       [&](Index i, const Sweep& sweep) {
                           if (drawn[i].truths > 0) add_average_precision(drawn[i], sweep, rules);
                       });
            best.run(batch, size_of(drawn), scratch, [&](Index i, const Sweep& sweep) {
                if (drawn[i].truths > 0) add_best_f1(drawn[i], sweep.steps(0));
            });
        };
        return resamples.map(images, sample.threads_for(truths.size() + best.size()), fill);
    }

    std::optional<Breakdown> observed_;
    Metrics absent_;
    Groups<> truths_;             ///< The block of each truth, by class.
    std::vector<Index> present_;  ///< The classes that have any.
    std::map<std::pair<const Row*, Index>, Linear> linear_;
};

}  // namespace detmetrics::detail
