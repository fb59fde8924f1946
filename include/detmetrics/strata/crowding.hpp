// Objects by crowding: the number of animals, of any class, in the cluster that touches them.
// Boxes touch when their bounds do. Points touch when one detection could match both.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "detmetrics/geometry/point.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics::detail {

/// The clusters among one image's truths.
class Clusters {
public:
    Clusters(const Matcher& matcher, Index image) : truths_(matcher.data().truths) {
        if (truths_.points) radius_ = matcher.rules().thresholds[0];
        for (const Index row : matcher.truths_on(image)) {
            if (matcher.counted(row)) rows_.push_back(row);
        }
        tree_.build(size_of(rows_), [&](Index i) { return Extent::of(truths_.box[rows_[i]]); });
        sizes_.resize(rows_.size());
        std::vector<Index> cluster;
        for (Index seed = 0; seed < rows_.size(); ++seed) {
            if (sizes_[seed] > 0) continue;
            cluster.assign(1, seed);
            sizes_[seed] = 1;
            for (Index head = 0; head < cluster.size(); ++head) {
                touching(truths_.box[rows_[cluster[head]]], 2 * radius_, [&](Index i) {
                    if (std::exchange(sizes_[i], 1) == 0) cluster.push_back(i);
                });
            }
            for (const Index member : cluster) sizes_[member] = size_of(cluster);
        }
    }

    /// The size of the largest cluster that `box` touches, and 1 if it touches none.
    [[nodiscard]] Index size_at(const Box& box) const {
        Index largest = 1;
        touching(radius_ > 0 ? bounds(box.centre()) : box, radius_,
                 [&](Index i) { largest = std::max(largest, sizes_[i]); });
        return largest;
    }

private:
    template <class Visit>
    void touching(const Box& box, double gap, const Visit& visit) const {
        tree_.search(Extent::of(box).grown(gap, gap), [&](Index i) {
            if (gap == 0 ||
                squared_distance(box.centre(), truths_.box[rows_[i]].centre()) <= gap * gap)
                visit(i);
        });
    }

    const Objects& truths_;
    double radius_ = 0;
    std::vector<Index> rows_;
    std::vector<Index> sizes_;
    BoxTree tree_;
};

inline Axis crowding_axis(const Matcher& matcher) {
    const Dataset& data = matcher.data();
    if (data.truths.points && matcher.rules().measure != Measure::distance) {
        throw Error("points have no extent, so their crowding needs the radius of --distance");
    }
    Axis axis{.levels = {"1", "2", "3", "4", "5+"},
              .truths = std::vector<Index>(data.truths.size()),
              .detections = std::vector<Index>(data.detections.size())};
    parallel_for(data.images.size(), matcher.threads(), [&](Index image) {
        const Clusters clusters(matcher, image);
        const auto level = [&](const Box& box) {
            return std::min(clusters.size_at(box), size_of(axis.levels)) - 1;
        };
        for (const Index row : matcher.truths_on(image))
            axis.truths[row] = level(data.truths.box[row]);
        for (const Index row : matcher.detections_on(image))
            axis.detections[row] = level(data.detections.box[row]);
    });
    return axis;
}

}  // namespace detmetrics::detail
