// Turns counts and curves into Metrics.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/average_precision.hpp"
#include "detmetrics/metrics/counts.hpp"
#include "detmetrics/metrics/curve.hpp"
#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/metrics/presence.hpp"
#include "detmetrics/metrics/sweep.hpp"

namespace detmetrics::detail {

/// After the threshold in force, the lanes of an IoU match are the protocol's ten.
inline constexpr Index lane_50 = 1;
inline constexpr Index lane_75 = 6;

/// The figures of a class that `overall` averages.
inline constexpr std::array averaged_figures{
    &Metrics::ap,     &Metrics::ap50, &Metrics::ap75, &Metrics::ar, &Metrics::ap_at_threshold,
    &Metrics::roc_auc};

/// The figures that need no scores.
inline Metrics count_metrics(const Counts& counts, const Tally& tally, bool in_pixels) {
    const auto root = [](Figure square) { return square ? Figure(std::sqrt(*square)) : square; };
    Metrics metrics{
        .images = tally.images,
        .truths = counts.tp + counts.fn,
        .detections = counts.tp + counts.fp + counts.ignored,
        .tp = counts.tp,
        .fp = counts.fp,
        .fn = counts.fn,
        .ignored = counts.ignored,
        .found = counts.found,
        .recall = ratio(counts.tp, counts.tp + counts.fn),
        .empty_images = tally.images - counts.occupied,
        .empty_images_clean = tally.images - tally.failed_images - counts.unclean,
        .too_vague = counts.too_vague,
    };
    if (in_pixels) metrics.location_rmse = root(ratio(counts.squared_offset.value(), counts.tp));
    if (counts.unplaced > 0) return metrics;
    metrics.precision = ratio(counts.tp, counts.tp + counts.fp);
    metrics.f1 = ratio(2 * counts.tp, 2 * counts.tp + counts.fp + counts.fn);
    metrics.count_mae = ratio(counts.absolute_count_error, tally.images);
    metrics.count_rmse = root(ratio(counts.squared_count_error, tally.images));
    metrics.count_bias = ratio(counts.fp - counts.fn, tally.images);
    return metrics;
}

/// Fills in the true negatives of presence, among pairs of a unit and one of so many `classes`.
inline void add_negatives(Metrics& metrics, const Counts& counts, const Tally& tally,
                          const Dataset& data, Index classes) {
    if (data.unit.empty() || !data.every_unit) return;
    metrics.tn = (tally.images - tally.failed_images) * classes - counts.unclean_pairs;
    metrics.specificity = ratio(*metrics.tn, tally.images * classes - counts.occupied_pairs);
}

/// Fills in the APs and AR of a class that has truths, from a sweep of every lane.
/// For presence it needs the `empty_images` in `metrics`, and `tn` if that is known.
inline void add_average_precision(Metrics& metrics, const Sweep& sweep, const Rules& rules) {
    if (rules.measure == Measure::identity) {
        const std::int64_t units = metrics.truths + metrics.empty_images;
        metrics.ap = metrics.ap_at_threshold = presence_ap(sweep.steps(0), metrics.truths, units);
        if (metrics.tn) metrics.roc_auc = roc_auc(sweep.steps(0), metrics.truths, units);
        return;
    }
    const auto ap = [&](Index lane) {
        return average_precision(sweep.steps(lane), metrics.truths, rules.protocol);
    };
    metrics.ap_at_threshold = ap(0);
    if (rules.measure != Measure::iou) return;
    Mean mean_ap;
    Mean mean_recall;
    for (Index lane = lane_50; lane < rules.thresholds.size(); ++lane) {
        const double value = ap(lane);
        if (lane == lane_50) metrics.ap50 = value;
        if (lane == lane_75) metrics.ap75 = value;
        mean_ap.add(value);
        mean_recall.add(final_recall(sweep.steps(lane), metrics.truths));
    }
    const bool averaged = rules.protocol.averages_thresholds;
    metrics.ap = averaged ? mean_ap.value() : metrics.ap_at_threshold;
    metrics.ar = averaged ? mean_recall.value() : final_recall(sweep.steps(0), metrics.truths);
}

/// Fills in the best F1 and the first score that gives it.
inline void add_best_f1(Metrics& metrics, std::span<const Step> steps) {
    metrics.best_f1 = 0;
    for (const Step& step : steps) {
        const double f1 = f_beta_at(step, metrics.truths);
        if (f1 <= metrics.best_f1) continue;
        metrics.best_f1 = f1;
        metrics.best_score = step.score;
    }
}

/// Sweeps every lane as the protocol says, keeping `cap` detections of each image and class.
template <class Weight>
void sweep_protocol(Sweep& sweep, const Matcher& matcher, std::span<const Index> rows,
                    std::span<const Outcome> outcomes, Index cap, const Weight& weight) {
    const Rules& rules = matcher.rules();
    const SweepPlan plan{.lanes = rules.lanes(),
                         .merge_ties = rules.protocol.ties == Ties::one_step,
                         .every_score = rules.measure == Measure::identity};
    const std::span<const double> scores = matcher.data().detections.score;
    if (cap >= rules.protocol.cap && matcher.capped() == 0) {
        sweep.run(rows, outcomes, scores, plan, weight);
    } else {
        sweep.run(rows, outcomes, scores, plan,
                  [&](Index row) { return matcher.depth(row) < cap ? weight(row) : 0; });
    }
}

/// With more classes than this, a stratum lists only those that occur in it.
inline constexpr Index most_classes_listed = 100;

/// All the figures of the images in `tally`, whose detections are `ranking`.
inline Breakdown summarise(const Matcher& matcher, const Tally& tally, const Ranking& ranking,
                           std::span<const Outcome> outcomes, bool every_class, unsigned threads) {
    const Dataset& data = matcher.data();
    const Protocol& protocol = matcher.rules().protocol;
    Breakdown result{.overall = count_metrics(tally.overall, tally, data.in_pixels)};
    add_negatives(result.overall, tally.overall, tally, data, data.classes.size());
    std::vector<Index> labels;
    for (Index label = 0; label < data.classes.size(); ++label) {
        const Counts& counts = tally.classes[label];
        if (!every_class && counts.occupied + counts.fp + counts.ignored == 0) continue;
        labels.push_back(label);
        result.classes.emplace_back(data.classes[label],
                                    count_metrics(counts, tally, data.in_pixels));
        add_negatives(result.classes.back().second, counts, tally, data, 1);
    }
    if (!data.detections.scored() || result.overall.truths == 0) return result;

    // The best F1 is one that a threshold can give, so it takes no cap and parts no ties.
    const bool plain_protocol = protocol.ties == Ties::one_step && matcher.capped() == 0;
    parallel_for(labels.size() + 1, threads, [&, sweep = Sweep()](Index task) mutable {
        const bool pooled = task == 0;
        Metrics& metrics = pooled ? result.overall : result.classes[task - 1].second;
        if (metrics.truths == 0) return;
        const auto rows = pooled ? std::span(ranking.pooled) : ranking.by_class[labels[task - 1]];
        if (!pooled) {
            sweep_protocol(sweep, matcher, rows, outcomes, protocol.cap, unweighted);
            add_average_precision(metrics, sweep, matcher.rules());
        }
        if (const auto& curves = data.remade_curves; !curves.empty()) {
            if (tally.whole)
                add_best_f1(metrics, pooled ? curves.back() : curves[labels[task - 1]]);
            return;
        }
        if (pooled || !plain_protocol)
            sweep.run(rows, outcomes, data.detections.score, {}, unweighted);
        add_best_f1(metrics, sweep.steps(0));
    });
    for (const auto figure : averaged_figures) {
        Mean mean;
        for (const auto& entry : result.classes) mean.add(entry.second.*figure);
        result.overall.*figure = mean.value();
    }
    return result;
}

}  // namespace detmetrics::detail
