// One model in one stratum: its figures, and what they would be in each resample. Nothing is
// matched again: the cached matches are reweighted and go through the same accumulation.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/metrics/summary.hpp"
#include "detmetrics/stats/replay.hpp"
#include "detmetrics/stats/resamples.hpp"
#include "detmetrics/stats/statistics.hpp"

namespace detmetrics::detail {

/// A class by name, since two models may number them differently. Empty means all together.
using ClassChoice = std::optional<std::string>;

/// The cached matches of one model.
struct Matched {
    const Matcher& matcher;
    const Matches& matches;
    std::span<const Outcome> outcomes;
};

class ResampledStratum {
public:
    /// The outcomes of `model` must be those within `scope`. Every argument must outlive this.
    ResampledStratum(const Matched& model, std::span<const Index> images, const Scope& scope,
                     const Ranking& ranking, const Resamples& resamples, unsigned threads)
        : model_(model),
          images_(images),
          scope_(scope),
          ranking_(ranking),
          resamples_(resamples),
          threads_(threads) {
        const Tally counts = tally(model.matcher, model.matches, images, scope);
        observed_ = summarise(model.matcher, counts, ranking, model.outcomes, true,
                              model.matcher.threads());
        absent_ = count_metrics({}, counts, data().in_pixels);
    }

    [[nodiscard]] const Dataset& data() const { return model_.matcher.data(); }
    [[nodiscard]] const Resamples& resamples() const { return resamples_; }
    [[nodiscard]] const Breakdown& observed() const { return observed_; }

    [[nodiscard]] const Metrics& observed(const ClassChoice& name) const {
        if (!name) return observed_.overall;
        const Index label = data().classes.find(*name);
        return label == none ? absent_ : observed_.classes[label].second;
    }

    /// The figures in each resample, as far as `needs` go. The mean APs of all classes together are
    /// left to `resample_classes`.
    [[nodiscard]] std::vector<Metrics> resample(const ClassChoice& name, Needs needs) {
        const Matcher& matcher = model_.matcher;
        const Rules& rules = matcher.rules();
        const std::span<const UnitCounts> rows = counts_of(name);
        const bool ranked = data().detections.scored() && observed(name).truths > 0;
        needs.curves = needs.curves && ranked && name;
        needs.best_f1 = needs.best_f1 && ranked;
        const auto replay = [&](bool needed, const SweepPlan& plan, Index cap) {
            if (!needed) return Replay();
            const auto order =
                name ? ranking_.by_class[data().classes.find(*name)] : std::span(ranking_.pooled);
            return Replay(matcher, order, model_.outcomes, plan, cap, resamples_);
        };
        const Replay curves =
            replay(needs.curves, {rules.lanes(), rules.protocol.ties == Ties::one_step},
                   rules.protocol.cap);
        const Replay best = replay(needs.best_f1, {}, none);

        std::vector<Metrics> result(resamples_.count());
        const bool worth_threads = rows.size() + curves.size() + best.size() > 100;
        const auto run = [&, scratch = Replay::Scratch()](Index number) mutable {
            const Index first = number * resamples_per_batch;
            const Index count = std::min(resamples_per_batch, resamples_.count() - first);
            const std::span<Metrics> figures = std::span(result).subspan(first, count);
            const auto batch = resamples_.batch(number);
            if (needs.counts) {
                reweigh_counts(rows, number, figures);
            } else {
                reweigh_truths(rows, number, figures);
            }
            curves.run(batch, needs.curves ? count : 0, scratch, [&](Index i, const Sweep& sweep) {
                if (figures[i].truths > 0) add_average_precision(figures[i], sweep, rules);
            });
            best.run(batch, needs.best_f1 ? count : 0, scratch, [&](Index i, const Sweep& sweep) {
                if (figures[i].truths > 0) add_best_f1(figures[i], sweep.steps(0));
            });
        };
        parallel_for(resamples_.batches(), worth_threads ? threads_ : 1, run);
        return result;
    }

    /// Adds to `weights` what each unit weighs in a figure. They sum to 1 if it has any trials.
    void add_unit_weights(const ClassChoice& name, const Statistic& statistic,
                          std::vector<double>& weights) {
        if (!name && statistic.needs.curves) {
            for (const auto& [each, metrics] : observed_.classes) {
                if (metrics.truths > 0) add_unit_weights(each, statistic, weights);
            }
            return;
        }
        const double trials = statistic.trials(observed(name));
        if (trials == 0) return;
        // Trials are linear in these counts, so a unit's images and its objects add separately.
        for (const UnitCounts& row : counts_of(name)) {
            const Counts& counts = row.counts;
            weights[row.unit] += statistic.trials({.truths = counts.tp + counts.fn,
                                                   .tp = counts.tp,
                                                   .fp = counts.fp,
                                                   .empty_images = -counts.occupied}) /
                                 trials;
        }
        if (statistic.of_objects()) return;
        for (const UnitImages& row : unit_images_) weights[row.unit] += row.images / trials;
    }

private:
    struct UnitCounts {
        Index unit = 0;
        Counts counts{};
    };
    struct UnitImages {
        Index unit = 0;
        Index images = 0;
        Index failed = 0;
    };

    /// The counts of the units that have any.
    std::span<const UnitCounts> counts_of(const ClassChoice& name) {
        if (counts_.empty()) count_units();
        const Index label = name ? data().classes.find(*name) : data().classes.size();
        if (label == none) return {};
        return counts_[label];
    }

    void count_units() {
        counts_.resize(data().classes.size() + 1);
        const Groups<> images = group_by(
            images_.size(), resamples_.units(),
            [&](Index i) { return resamples_.unit_of(images_[i]); },
            [&](Index i) { return images_[i]; });
        ImageCounter counter(model_.matcher, model_.matches, scope_);
        for (Index unit = 0; unit < images.size(); ++unit) {
            if (images[unit].empty()) continue;
            const auto add = [&](Index label, const Counts& counts) {
                std::vector<UnitCounts>& rows = counts_[label];
                if (rows.empty() || rows.back().unit != unit) rows.push_back({.unit = unit});
                rows.back().counts.add(counts);
            };
            unit_images_.push_back({.unit = unit, .images = size_of(images[unit])});
            for (const Index image : images[unit]) {
                add(data().classes.size(), counter.count(image, add));
                if (data().images.state[image] == ImageState::failed) ++unit_images_.back().failed;
            }
        }
        drawn_.resize(std::size_t{resamples_.batches()} * resamples_per_batch);
        for (Index number = 0; number < resamples_.batches(); ++number) {
            const auto batch = resamples_.batch(number);
            for (const UnitImages& row : unit_images_) {
                for (Index i = 0; i < resamples_per_batch; ++i) {
                    Tally& drawn = drawn_[number * resamples_per_batch + i];
                    drawn.images += std::int64_t{row.images} * batch[row.unit][i];
                    drawn.failed_images += std::int64_t{row.failed} * batch[row.unit][i];
                }
            }
        }
    }

    void reweigh_counts(std::span<const UnitCounts> rows, Index number,
                        std::span<Metrics> figures) const {
        const auto batch = resamples_.batch(number);
        for (Index i = 0; i < figures.size(); ++i) {
            Counts sum;
            for (const UnitCounts& row : rows) sum.add(row.counts, batch[row.unit][i]);
            figures[i] =
                count_metrics(sum, drawn_[number * resamples_per_batch + i], data().in_pixels);
        }
    }

    /// A curve needs no other count.
    void reweigh_truths(std::span<const UnitCounts> rows, Index number,
                        std::span<Metrics> figures) const {
        const auto batch = resamples_.batch(number);
        for (const UnitCounts& row : rows) {
            const std::int64_t truths = row.counts.tp + row.counts.fn;
            for (Index i = 0; truths > 0 && i < figures.size(); ++i)
                figures[i].truths += truths * batch[row.unit][i];
        }
    }

    Matched model_;
    std::span<const Index> images_;
    const Scope& scope_;
    const Ranking& ranking_;
    const Resamples& resamples_;
    unsigned threads_;
    Breakdown observed_;
    Metrics absent_;                               ///< Of a class that this model does not know.
    std::vector<std::vector<UnitCounts>> counts_;  ///< Of each class, then of all. Made on demand.
    std::vector<UnitImages> unit_images_;
    std::vector<Tally> drawn_;  ///< The images in each resample.
};

}  // namespace detmetrics::detail
