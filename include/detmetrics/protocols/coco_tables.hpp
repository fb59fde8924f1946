// The arrays of pycocotools' COCOeval, to the last bit, for any of its parameters.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/protocols/summaries.hpp"

namespace detmetrics::detail {

/// Both ends are inside it.
using AreaRange = std::pair<double, double>;

/// The objects of one class, in one range of area and under one cap.
struct CocoColumn {
    std::span<const Index> ranked;
    std::span<const Outcome> outcomes;
    std::span<const double> scores;
    std::int64_t truths = 0;
};

/// Row-major, and -1 for a class with no truths in the range of area.
struct CocoTables {
    std::vector<double> recalls;
    std::size_t columns;       ///< One for each class, range of area and cap.
    Eigen::ArrayXd precision;  ///< By threshold, recall point and column.
    Eigen::ArrayXd scores;     ///< Likewise.
    Eigen::ArrayXd recall;     ///< By threshold and column.

    CocoTables(std::size_t thresholds, std::vector<double> points, std::size_t count)
        : recalls(std::move(points)),
          columns(count),
          precision(undefined(thresholds * recalls.size() * columns)),
          scores(precision),
          recall(undefined(thresholds * columns)) {}

    /// Writes a column at the thresholds from `first` on, which are the `lanes` of the outcomes.
    void fill(Sweep& sweep, const CocoColumn& found, std::size_t first, Index lanes,
              std::size_t column) {
        sweep.run(found.ranked, found.outcomes, found.scores,
                  {.lanes = first_lanes(lanes), .merge_ties = false}, unweighted);
        const double top_score = found.ranked.empty() ? 0 : found.scores[found.ranked[0]];
        for (Index lane = 0; lane < lanes; ++lane)
            sample(first + lane, column, sweep.steps(lane), found.truths, top_score);
    }

private:
    /// Writes the envelope, and the score, at which each recall point is first reached.
    void sample(std::size_t threshold, std::size_t column, std::span<const Step> steps,
                std::int64_t truths, double top_score) {
        recall.data()[threshold * columns + column] = final_recall(steps, truths);
        std::vector<double> envelope(steps.size());
        walk_envelope(steps, truths, protocols::coco.precision_epsilon, 0,
                      [&](const Step& step, double height, double /*before*/) {
                          envelope[static_cast<std::size_t>(&step - steps.data())] = height;
                      });
        std::size_t at = threshold * recalls.size() * columns + column;
        std::size_t first = 0;
        double last_point = 0;
        for (const double point : recalls) {
            if (point < std::exchange(last_point, point)) first = 0;
            while (first < steps.size() && recall_at(steps[first], truths) < point) ++first;
            const bool reached = first < steps.size();
            precision.data()[at] = reached ? envelope[first] : 0;
            scores.data()[at] = point <= 0 ? top_score : reached ? steps[first].score : 0;
            at += columns;
        }
    }

    static Eigen::ArrayXd undefined(std::size_t size) {
        return Eigen::ArrayXd::Constant(static_cast<Eigen::Index>(size), -1);
    }
};

/// A matcher for as many of the thresholds as there are lanes, another for the next, and so on.
/// Ties go by the images' ids in natural order, and then by row.
inline std::vector<Matcher> coco_matchers(Dataset data, std::span<const double> thresholds,
                                          Index cap, unsigned threads = 0) {
    if (thresholds.empty() || !std::ranges::all_of(thresholds, [](double t) { return t > 0; }))
        throw Error("thresholds must be above 0, but they are ", examples(thresholds, 12));
    if (!data.detections.scored()) throw Error("the detections have no scores");
    const auto rules_for = [cap](std::span<const double> batch) {
        Rules rules{.thresholds = {batch.begin(), batch.end()}, .protocol = protocols::coco};
        rules.protocol.cap = cap;
        rules.confusions = false;
        return rules;
    };
    std::vector<Matcher> matchers;
    for (; thresholds.size() > most_lanes; thresholds = thresholds.subspan(most_lanes))
        matchers.emplace_back(data, rules_for(thresholds.first(most_lanes)), threads);
    matchers.emplace_back(std::move(data), rules_for(thresholds), threads);
    return matchers;
}

inline void fill_coco_tables(CocoTables& tables, const Matcher& matcher,
                             std::span<const AreaRange> areas, std::span<const Index> caps,
                             std::size_t first_threshold) {
    struct InRange {
        std::vector<Outcome> outcomes;
        std::vector<std::int64_t> truths;
    };
    std::vector<InRange> ranges;
    for (const auto& [least, most] : areas) {
        const Scope scope = area_scope(matcher, least, most);
        ranges.push_back({matcher.outcomes(scope), truths_by_class(matcher, scope)});
    }
    // A class's rows are gathered once, so that all its sweeps read memory in order.
    const auto fill_class = [&, sweep = Sweep()](Index label) mutable {
        const std::span<const Index> ranked = matcher.ranking().by_class[label];
        std::vector<double> scores(ranked.size());
        std::vector<Outcome> outcomes(ranked.size());
        std::vector<std::vector<Index>> within(caps.size());
        for (Index i = 0; i < ranked.size(); ++i) {
            scores[i] = matcher.data().detections.score[ranked[i]];
            for (std::size_t cap = 0; cap < caps.size(); ++cap) {
                if (matcher.depth(ranked[i]) < caps[cap]) within[cap].push_back(i);
            }
        }
        for (std::size_t range = 0; range < areas.size(); ++range) {
            const std::int64_t truths = ranges[range].truths[label];
            if (truths == 0) continue;
            std::ranges::transform(ranked, outcomes.begin(),
                                   [&](Index row) { return ranges[range].outcomes[row]; });
            for (std::size_t cap = 0; cap < caps.size(); ++cap) {
                tables.fill(sweep, {within[cap], outcomes, scores, truths}, first_threshold,
                            size_of(matcher.rules().thresholds),
                            (label * areas.size() + range) * caps.size() + cap);
            }
        }
    };
    parallel_for(matcher.data().classes.size(), matcher.threads(), fill_class);
}

inline CocoTables coco_tables(std::span<const Matcher> matchers, std::vector<double> recalls,
                              std::span<const AreaRange> areas, std::span<const Index> caps) {
    const Matcher& last = matchers.back();
    CocoTables tables((matchers.size() - 1) * most_lanes + last.rules().thresholds.size(),
                      std::move(recalls), last.data().classes.size() * areas.size() * caps.size());
    for (std::size_t i = 0; i < matchers.size(); ++i)
        fill_coco_tables(tables, matchers[i], areas, caps, i * most_lanes);
    return tables;
}

/// The mean of the entries that are defined, or -1.
inline double coco_mean(std::span<const double> entries) {
    Mean mean;
    for (const double entry : entries) {
        if (entry > -1) mean.add(entry);
    }
    return mean.value().value_or(-1);
}

}  // namespace detmetrics::detail
