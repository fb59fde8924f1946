// The confusion matrix: rows are truth, columns are predicted, and background comes last.
// Its diagonal is tp, a row sums to tp + fn, and a column to tp + fp.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/counts.hpp"

namespace detmetrics {

struct Confusion {
    using Matrix = Eigen::Array<std::int64_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

    std::vector<std::string> labels{};
    /// The cells that are not 0, by row and column. Thousands of classes leave nearly all at 0.
    std::map<std::pair<Index, Index>, std::int64_t> cells{};

    [[nodiscard]] Matrix counts() const {
        Matrix dense = Matrix::Zero(std::ssize(labels), std::ssize(labels));
        for (const auto& [cell, count] : cells) dense(cell.first, cell.second) = count;
        return dense;
    }
};

namespace detail {

inline Confusion confusion_matrix(const Matcher& matcher, const Matches& matches,
                                  const Tally& tally) {
    const Dataset& data = matcher.data();
    const Index background = data.classes.size();
    Confusion confusion{.labels = data.classes.names()};
    confusion.labels.emplace_back("background");
    std::vector<std::int64_t> misnamings(background);
    for (Index truth = 0; truth < data.truths.size(); ++truth) {
        if (matches.misnamed_by[truth] == none) continue;
        const Index predicted = data.detections.label[matches.misnamed_by[truth]];
        ++confusion.cells[{data.truths.label[truth], predicted}];
        ++misnamings[predicted];
    }
    const auto set = [&](Index row, Index column, std::int64_t count) {
        if (count > 0) confusion.cells[{row, column}] = count;
    };
    for (Index label = 0; label < background; ++label) {
        const Counts& counts = tally.classes[label];
        set(label, label, counts.tp);
        set(label, background, counts.tp + counts.fn - counts.found);
        set(background, label, counts.fp - misnamings[label]);
    }
    return confusion;
}

}  // namespace detail

}  // namespace detmetrics
