// pycocotools' inner steps, which work on a cell: the objects of one image and class. Frameworks
// replace some of the steps, and gather the matches of cells from many batches.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/protocols/coco_tables.hpp"

namespace detmetrics::detail {

struct CocoCell {
    struct Truth {
        Index record = 0;
        double area = 0;
        bool ignored = false;
        bool crowd = false;
    };
    struct Detection {
        Index record = 0;
        double area = 0;
        double score = 0;
    };

    std::vector<Truth> truths{};
    std::vector<Detection> detections{};  ///< By falling score.
    Eigen::ArrayXXd similarities{};       ///< A row for each detection, a column for each truth.
};

/// By image and class, with the detections that are within the cap. A record is a row.
inline std::map<std::pair<Index, Index>, CocoCell> coco_cells(const Matcher& matcher) {
    const Dataset& data = matcher.data();
    std::map<std::pair<Index, Index>, CocoCell> cells;
    for (Index row = 0; row < data.truths.size(); ++row) {
        cells[{data.truths.image[row], data.truths.label[row]}].truths.push_back(
            {row, size_area(data.truths, row, protocols::coco), !matcher.counted(row),
             data.truths.role[row] == Role::crowd});
    }
    const Objects& found = data.detections;
    for (const Index row : matcher.ranking().pooled) {
        if (matcher.depth(row) >= matcher.rules().protocol.cap) continue;
        cells[{found.image[row], found.label[row]}].detections.push_back(
            {row, size_area(found, row, protocols::coco), found.score[row]});
    }
    const Rules every_pair{.thresholds = {0}, .protocol = protocols::coco};
    const Criterion criterion(data, every_pair);
    for (auto& entry : cells) {
        CocoCell& cell = entry.second;
        cell.similarities = Eigen::ArrayXXd::NullaryExpr(
            std::ssize(cell.detections), std::ssize(cell.truths),
            [&](Eigen::Index i, Eigen::Index j) {
                return criterion
                    .compare(cell.detections.begin()[i].record, cell.truths.begin()[j].record)
                    .similarity;
            });
    }
    return cells;
}

using CocoFlags = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct CellMatches {
    std::vector<Index> truths{};  ///< Those that count, and then those that are ignored.
    Index counted = 0;
    /// By threshold and detection: a place in `truths`, or `none`.
    Eigen::Array<Index, Eigen::Dynamic, Eigen::Dynamic> partners{};
    CocoFlags ignored{};  ///< Likewise.
};

/// The pairs of at least `least`, the most similar first, and of equal ones the last truth.
inline Graph cell_graph(const CocoCell& cell, std::vector<Index> truths, double least) {
    Graph graph;
    graph.truths = std::move(truths);
    for (Index row = 0; row < cell.detections.size(); ++row) {
        const Index begin = size_of(graph.pairs);
        for (Index i = size_of(graph.truths); cell.similarities.size() > 0 && i-- > 0;) {
            const double similarity = cell.similarities(row, graph.truths[i]);
            if (similarity >= least) graph.pairs.push_back({similarity, i});
        }
        std::ranges::stable_sort(std::span(graph.pairs).subspan(begin), std::greater{},
                                 &Pair::similarity);
        graph.contenders.push_back({row, begin, size_of(graph.pairs)});
    }
    return graph;
}

inline CellMatches match_cell(const CocoCell& cell, AreaRange range,
                              std::vector<double> thresholds) {
    const Eigen::Index detections = std::ssize(cell.detections);
    const Eigen::ArrayXXd& given = cell.similarities;
    if (given.size() > 0 && (given.rows() < detections || given.cols() < std::ssize(cell.truths))) {
        throw Error("the similarities are ", given.rows(), " by ", given.cols(), ", but there are ",
                    counted(cell.detections.size(), "detection"), " and ",
                    counted(cell.truths.size(), "truth"));
    }
    const auto outside = [&](double area) { return area < range.first || area > range.second; };
    CellMatches matches{.truths = every_row(cell.truths.size())};
    const auto ignored = std::ranges::stable_partition(matches.truths, [&](Index i) {
        return !cell.truths[i].ignored && !outside(cell.truths[i].area);
    });
    matches.counted = size_of(matches.truths) - size_of(ignored);
    std::vector<Capacity> first(matches.truths.size());
    std::vector<Capacity> second(matches.truths.size());
    for (Index i = 0; i < matches.truths.size(); ++i) {
        (i < matches.counted ? first : second)[i] =
            cell.truths[matches.truths[i]].crowd ? Capacity::any : Capacity::one;
    }
    double least = 1;
    for (double& threshold : thresholds) {
        threshold = std::min(threshold, 1 - 1e-10);
        least = std::min(least, threshold);
    }
    Graph graph = cell_graph(cell, matches.truths, least);
    matches.partners.resize(std::ssize(thresholds), detections);
    matches.ignored.resize(std::ssize(thresholds), detections);
    Assignment assignment;
    // One threshold at a time, because an assignment names the partners of only one lane.
    for (Index t = 0; t < thresholds.size(); ++t) {
        for (Pair& pair : graph.pairs)
            pair.lanes = pair.similarity >= thresholds[t] ? in_force : Lanes{0};
        assignment.open.assign(cell.detections.size(), in_force);
        assignment.partner.assign(cell.detections.size(), none);
        match_greedily(graph, first, assignment);
        match_greedily(graph, second, assignment);
        for (Index row = 0; row < cell.detections.size(); ++row) {
            const Index partner = matches.partners(t, row) = assignment.partner[row];
            matches.ignored(t, row) =
                partner == none ? outside(cell.detections[row].area) : partner >= matches.counted;
        }
    }
    return matches;
}

/// The matches of the cells of one class and range of area, end to end.
struct GatheredCells {
    std::vector<Index> sizes{};  ///< How many detections each has.
    std::vector<double> scores{};
    CocoFlags matched{};  ///< By threshold and detection.
    CocoFlags ignored{};
    std::vector<bool> truths_ignored{};
};

/// With a column for each cap.
inline CocoTables coco_tables(const GatheredCells& cells, std::vector<double> recalls,
                              std::span<const Index> caps) {
    std::vector<Index> depths;
    for (const Index size : cells.sizes) {
        for (Index depth = 0; depth < size; ++depth) depths.push_back(depth);
    }
    if (cells.scores.size() != depths.size() || cells.matched.cols() != std::ssize(depths) ||
        cells.ignored.cols() != std::ssize(depths) || cells.ignored.rows() != cells.matched.rows())
        throw Error("the cells' scores, matches and flags differ in size");
    if (!std::ranges::all_of(cells.scores, [](double score) { return std::isfinite(score); }))
        throw Error("a score is NaN or infinite");
    const auto thresholds = static_cast<Index>(cells.matched.rows());
    CocoTables tables(thresholds, std::move(recalls), caps.size());
    const std::int64_t truths = std::ranges::count(cells.truths_ignored, false);
    std::vector<Index> ranked = every_row(depths.size());
    sort_by_score(ranked, cells.scores);
    Sweep sweep;
    for (Index first = 0; truths > 0 && first < thresholds; first += most_lanes) {
        const Index lanes = std::min(most_lanes, thresholds - first);
        std::vector<Outcome> outcomes(depths.size());
        for (Index lane = 0; lane < lanes; ++lane) {
            for (Index row = 0; row < outcomes.size(); ++row) {
                if (cells.ignored(first + lane, row)) continue;
                Outcome& outcome = outcomes[row];
                (cells.matched(first + lane, row) ? outcome.hit : outcome.false_alarm) |=
                    static_cast<Lanes>(1U << lane);
            }
        }
        for (std::size_t cap = 0; cap < caps.size(); ++cap) {
            std::vector<Index> within = ranked;
            std::erase_if(within, [&](Index row) { return depths[row] >= caps[cap]; });
            tables.fill(sweep, {within, outcomes, cells.scores, truths}, first, lanes, cap);
        }
    }
    return tables;
}

}  // namespace detmetrics::detail
