// The arrays of pycocotools' COCOeval, to the last bit, for any of its parameters.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/protocols/summaries.hpp"

namespace detmetrics::detail {

struct CocoParameters {
    std::vector<double> thresholds{};
    std::vector<double> recalls{};
    std::vector<std::pair<double, double>> areas{};
    std::vector<Index> caps{};
};

/// Row-major, and -1 for a class with no truths in the range of area.
struct CocoTables {
    Eigen::ArrayXd precision;  ///< By threshold, recall point, class, range of area and cap.
    Eigen::ArrayXd scores;     ///< Likewise.
    Eigen::ArrayXd recall;     ///< By threshold, class, range of area and cap.
};

/// Writes the envelope, and the score, at which each recall point is first reached.
inline void sample_envelope(std::span<const Step> steps, std::int64_t truths, double top_score,
                            std::span<const double> recalls, std::vector<double>& envelope,
                            double* precision, double* scores, std::size_t stride) {
    envelope.resize(steps.size());
    walk_envelope(steps, truths, protocols::coco.precision_epsilon, 0,
                  [&](const Step& step, double height, double /*before*/) {
                      envelope[static_cast<std::size_t>(&step - steps.data())] = height;
                  });
    for (std::size_t point = 0; point < recalls.size(); ++point) {
        const auto first = static_cast<std::size_t>(
            std::ranges::partition_point(
                steps, [&](const Step& step) { return recall_at(step, truths) < recalls[point]; }) -
            steps.begin());
        const bool reached = first < steps.size();
        precision[point * stride] = reached ? envelope[first] : 0;
        scores[point * stride] = recalls[point] <= 0 ? top_score : reached ? steps[first].score : 0;
    }
}

inline void fill_coco_tables(CocoTables& tables, const Matcher& matcher,
                             const CocoParameters& parameters, std::size_t first_threshold) {
    const std::size_t areas = parameters.areas.size();
    const std::size_t caps = parameters.caps.size();
    const std::size_t cells = matcher.data().classes.size() * areas * caps;
    const std::size_t points = parameters.recalls.size();
    for (std::size_t range = 0; range < areas; ++range) {
        const Scope scope =
            area_scope(matcher, parameters.areas[range].first, parameters.areas[range].second);
        const std::vector<Outcome> outcomes = matcher.outcomes(scope);
        const std::vector<std::int64_t> truths = truths_by_class(matcher, scope);
        parallel_for(
            truths.size(), matcher.threads(),
            [&, sweep = Sweep(), envelope = std::vector<double>()](Index label) mutable {
                if (truths[label] == 0) return;
                const std::span<const Index> ranked = matcher.ranking().by_class[label];
                for (std::size_t cap = 0; cap < caps; ++cap) {
                    sweep_protocol(sweep, matcher, ranked, outcomes, parameters.caps[cap],
                                   unweighted);
                    const bool any = !ranked.empty() && parameters.caps[cap] > 0;
                    const double top_score = any ? matcher.data().detections.score[ranked[0]] : 0;
                    const std::size_t cell = (label * areas + range) * caps + cap;
                    for (Index lane = 0; lane < matcher.rules().thresholds.size(); ++lane) {
                        const std::size_t threshold = first_threshold + lane;
                        const std::size_t first = threshold * points * cells + cell;
                        tables.recall.data()[threshold * cells + cell] =
                            final_recall(sweep.steps(lane), truths[label]);
                        sample_envelope(sweep.steps(lane), truths[label], top_score,
                                        parameters.recalls, envelope,
                                        tables.precision.data() + first,
                                        tables.scores.data() + first, cells);
                    }
                }
            });
    }
}

/// Ties go by the images' ids in natural order, and then by row.
inline CocoTables coco_tables(Dataset data, const CocoParameters& parameters,
                              unsigned threads = 0) {
    const std::vector<double>& thresholds = parameters.thresholds;
    if (!std::ranges::all_of(thresholds, [](double value) { return value > 0 && value <= 1; })) {
        throw Error("thresholds must be above 0 and at most 1, but they are ",
                    examples(thresholds, 12));
    }
    if (parameters.caps.empty()) throw Error("there must be at least one cap on detections");
    if (!data.detections.scored()) throw Error("the detections have no scores");
    const auto filled = [&](std::size_t points) -> Eigen::ArrayXd {
        const std::size_t size = thresholds.size() * points * data.classes.size() *
                                 parameters.areas.size() * parameters.caps.size();
        return Eigen::ArrayXd::Constant(static_cast<Eigen::Index>(size), -1);
    };
    CocoTables tables{filled(parameters.recalls.size()), filled(parameters.recalls.size()),
                      filled(1)};
    // Thresholds are matched together, as many as there are lanes.
    const auto fill = [&](Dataset own, std::size_t first) {
        const auto batch =
            std::span(thresholds)
                .subspan(first, std::min<std::size_t>(most_lanes, thresholds.size() - first));
        Rules rules{.thresholds = {batch.begin(), batch.end()}, .protocol = protocols::coco};
        rules.protocol.cap = std::ranges::max(parameters.caps);
        fill_coco_tables(tables, Matcher(std::move(own), std::move(rules), threads), parameters,
                         first);
    };
    for (std::size_t first = most_lanes; first < thresholds.size(); first += most_lanes)
        fill(data, first);
    if (!thresholds.empty()) fill(std::move(data), 0);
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

/// By image and class: a row for each of the best `cap` detections and a column for each truth.
inline std::map<std::pair<Index, Index>, Eigen::ArrayXXd> coco_similarities(const Dataset& data,
                                                                            Index cap) {
    std::map<std::pair<Index, Index>, std::pair<std::vector<Index>, std::vector<Index>>> cells;
    for (Index row = 0; row < data.truths.size(); ++row) {
        cells[{data.truths.image[row], data.truths.label[row]}].first.push_back(row);
    }
    std::vector<Index> ranked = every_row(data.detections.score.size());
    sort_by_score(ranked, data.detections.score);
    for (const Index row : ranked) {
        const auto cell = cells.find({data.detections.image[row], data.detections.label[row]});
        if (cell != cells.end() && cell->second.second.size() < cap)
            cell->second.second.push_back(row);
    }
    const Rules every_pair{.thresholds = {0}, .protocol = protocols::coco};
    const Criterion criterion(data, every_pair);
    std::map<std::pair<Index, Index>, Eigen::ArrayXXd> matrices;
    for (const auto& [key, rows] : cells) {
        if (rows.second.empty()) continue;
        matrices[key] = Eigen::ArrayXXd::NullaryExpr(
            std::ssize(rows.second), std::ssize(rows.first),
            [&, &sides = rows](Eigen::Index i, Eigen::Index j) {
                return criterion.compare(sides.second.begin()[i], sides.first.begin()[j])
                    .similarity;
            });
    }
    return matrices;
}

}  // namespace detmetrics::detail
