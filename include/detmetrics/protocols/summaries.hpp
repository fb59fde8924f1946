// The summaries that pycocotools and Ultralytics print, for their protocols.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "detmetrics/metrics/summary.hpp"
#include "detmetrics/strata/size.hpp"

namespace detmetrics {

/// 12 figures, or 10 for keypoints.
using CocoFigures = std::vector<Figure>;

namespace detail {

inline std::vector<std::string_view> coco_figure_names(ShapeKind shape) {
    if (shape == ShapeKind::keypoints) {
        return {"AP", "AP50", "AP75", "AP medium", "AP large",
                "AR", "AR50", "AR75", "AR medium", "AR large"};
    }
    return {"AP",  "AP50", "AP75",  "AP small", "AP medium", "AP large",
            "AR1", "AR10", "AR100", "AR small", "AR medium", "AR large"};
}

/// COCO's cap on the detections of keypoints.
inline constexpr Index coco_keypoint_cap = 20;

/// COCO's ranges of area. Both ends of each are inside it.
inline constexpr std::array<double, 4> coco_area_edges{0, 32 * 32, 96 * 96, 1e10};

inline Scope area_scope(const Matcher& matcher, double least, double most) {
    const auto members = [&](const Objects& objects) {
        std::vector<Member> result(objects.size());
        for (Index row = 0; row < objects.size(); ++row) {
            const double size = size_area(objects, row, matcher.rules().protocol);
            result[row] = std::min(size - least, most - size) >= 0 ? Member::yes : Member::no;
        }
        return result;
    };
    return {.truths = members(matcher.data().truths),
            .detections = members(matcher.data().detections)};
}

/// Means over the classes that have truths.
struct ClassMeans {
    Mean ap;
    Mean ar;
    Mean ar50;
    Mean ar75;
};

inline std::vector<std::int64_t> truths_by_class(const Matcher& matcher, const Scope& scope) {
    const Objects& truths = matcher.data().truths;
    std::vector<std::int64_t> counts(matcher.data().classes.size());
    for (Index row = 0; row < truths.size(); ++row) {
        if (matcher.counted(row) && scope.has_truth(row)) ++counts[truths.label[row]];
    }
    return counts;
}

inline ClassMeans class_means(const Matcher& matcher, const Scope& scope, const Groups<>& ranked,
                              std::span<const Outcome> outcomes, Index cap) {
    const std::vector<std::int64_t> truths = truths_by_class(matcher, scope);
    ClassMeans means;
    std::mutex guard;  // A Mean is the same in any order.
    parallel_for(truths.size(), matcher.threads(), [&, sweep = Sweep()](Index label) mutable {
        if (truths[label] == 0) return;
        Metrics metrics{.truths = truths[label]};
        sweep_protocol(sweep, matcher, ranked[label], outcomes, cap, unweighted);
        add_average_precision(metrics, sweep, matcher.rules());
        const std::scoped_lock lock(guard);
        means.ap.add(metrics.ap);
        means.ar.add(metrics.ar);
        means.ar50.add(final_recall(sweep.steps(lane_50), metrics.truths));
        means.ar75.add(final_recall(sweep.steps(lane_75), metrics.truths));
    });
    return means;
}

/// pycocotools' `stats`, with nothing where it has -1.
inline CocoFigures coco_figures(const Matcher& matcher, std::span<const Outcome> outcomes,
                                const Metrics& overall) {
    const Dataset& data = matcher.data();
    const bool keypoints = data.shape() == ShapeKind::keypoints;
    if (!data.detections.scored()) return CocoFigures(coco_figure_names(data.shape()).size());
    const Groups<>& ranked = matcher.ranking().by_class;
    Groups<> hits;  // Recall needs only these.
    for (Index label = 0; label < ranked.size(); ++label) {
        std::ranges::copy_if(ranked[label], std::back_inserter(hits.items),
                             [&](Index row) { return outcomes[row].hit != 0; });
        hits.close();
    }
    const Index cap = matcher.rules().protocol.cap;
    const auto capped = [&](Index most) { return class_means(matcher, {}, hits, outcomes, most); };
    CocoFigures precision{overall.ap, overall.ap50, overall.ap75};
    CocoFigures recall =
        keypoints ? CocoFigures{overall.ar, capped(cap).ar50.value(), capped(cap).ar75.value()}
                  : CocoFigures{capped(1).ar.value(), capped(10).ar.value(), overall.ar};
    for (Index range = keypoints ? 1 : 0; range < 3; ++range) {
        const Scope scope =
            area_scope(matcher, coco_area_edges.at(range), coco_area_edges.at(range + 1));
        const ClassMeans means =
            data.in_pixels ? class_means(matcher, scope, ranked, matcher.outcomes(scope), cap)
                           : ClassMeans();
        precision.push_back(means.ap.value());
        recall.push_back(means.ar.value());
    }
    precision.insert(precision.end(), recall.begin(), recall.end());
    return precision;
}

}  // namespace detail

/// The P and R of Ultralytics' validation table: means over classes at IoU 0.5, at the one of 1,000
/// scores where the mean F1, smoothed over 101 neighbours, is best.
struct UltralyticsFigures {
    double precision = 0;
    double recall = 0;
    double score = 0;
};

namespace detail {

inline UltralyticsFigures ultralytics_figures(const Matcher& matcher,
                                              std::span<const Outcome> outcomes,
                                              const Breakdown& breakdown) {
    constexpr int points = 1000;
    constexpr int reach = 50;
    const auto score_at = [](int point) { return point / (points - 1.0); };
    Eigen::Array<double, Eigen::Dynamic, 3> sums = Eigen::ArrayXXd::Zero(points, 3);  // P, R, F1
    double classes = 0;
    Sweep sweep;
    for (Index label = 0; label < breakdown.classes.size(); ++label) {
        const std::int64_t truths = breakdown.classes[label].second.truths;
        if (truths == 0) continue;
        ++classes;
        sweep.run(matcher.ranking().by_class[label], outcomes, matcher.data().detections.score,
                  {.lanes = 1U << lane_50, .merge_ties = false, .every_score = true}, unweighted);
        const std::span<const Step> steps = sweep.steps(lane_50);
        for (int point = 0; !steps.empty() && point < points; ++point) {
            // Between two detections' scores it interpolates linearly; above them all, P is 1.
            const double score = score_at(point);
            const auto below = std::ranges::partition_point(
                steps, [&](const Step& s) { return s.score >= score; });
            double precision = 1;
            double recall = 0;
            if (below != steps.begin()) {
                const Step& high = below[-1];
                const Step& low = below == steps.end() ? high : *below;
                const double t =
                    &low == &high ? 0 : (high.score - score) / (high.score - low.score);
                precision = std::lerp(precision_at(high), precision_at(low), t);
                recall = std::lerp(recall_at(high, truths), recall_at(low, truths), t);
            }
            sums.row(point) += Eigen::Array<double, 1, 3>(
                precision, recall, 2 * precision * recall / (precision + recall + 1e-16));
        }
    }
    if (classes == 0) return {};
    const auto smoothed = [&](int point) {
        double sum = 0;
        for (int i = point - reach; i <= point + reach; ++i)
            sum += sums(std::clamp(i, 0, points - 1), 2);
        return sum;
    };
    int best = 0;
    for (int point = 1; point < points; ++point)
        best = smoothed(point) > smoothed(best) ? point : best;
    return {.precision = sums(best, 0) / classes,
            .recall = sums(best, 1) / classes,
            .score = score_at(best)};
}

}  // namespace detail

}  // namespace detmetrics
