// The average Hausdorff distance between the centres of an image's truths and detections: the mean
// distance from a truth to the nearest detection, plus the mean the other way (Ribera et al.,
// 2019). It needs no matching, and it is undefined where either side is empty.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "detmetrics/match/matcher.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics {

namespace detail {

inline Figure average_hausdorff(const std::vector<Point>& a, const std::vector<Point>& b) {
    if (a.empty() || b.empty()) return std::nullopt;
    const auto directed = [](const std::vector<Point>& from, const std::vector<Point>& to) {
        BoxTree tree;
        tree.build(size_of(to), [&](Index i) { return Extent::of(bounds(to[i])); });
        ExactSum sum;
        for (const Point& point : from) sum.add(tree.distance_to(point));
        return sum.value() / static_cast<double>(from.size());
    };
    return directed(a, b) + directed(b, a);
}

}  // namespace detail

/// Means over the images on which the distance is defined.
struct Hausdorff {
    Figure overall{};         ///< Without regard to class.
    std::int64_t images = 0;  ///< How many images `overall` is the mean of.
    Named<Figure> classes{};
};

namespace detail {

inline Hausdorff mean_hausdorff(const Matcher& matcher, const Matches& matches) {
    const Dataset& data = matcher.data();
    struct Centres {
        std::vector<Point> truths;
        std::vector<Point> detections;
    };
    Mean overall;
    std::vector<Mean> by_class(data.classes.size());
    for (Index image = 0; data.in_pixels && image < data.images.size(); ++image) {
        Centres all;
        std::map<Index, Centres> classes;
        for (const Index row : matcher.truths_on(image)) {
            if (!matcher.counted(row)) continue;
            all.truths.push_back(data.truths.box[row].centre());
            classes[data.truths.label[row]].truths.push_back(all.truths.back());
        }
        for (const Index row : matcher.detections_on(image)) {
            if (matches.fate[row] == Fate::below_score || matches.fate[row] == Fate::ignored)
                continue;
            all.detections.push_back(data.detections.box[row].centre());
            classes[data.detections.label[row]].detections.push_back(all.detections.back());
        }
        const Figure pooled = average_hausdorff(all.truths, all.detections);
        overall.add(pooled);
        for (const auto& [label, own] : classes) {
            by_class[label].add(
                classes.size() == 1 ? pooled : average_hausdorff(own.truths, own.detections));
        }
    }
    Hausdorff result{.overall = overall.value(), .images = overall.count()};
    for (Index label = 0; label < data.classes.size(); ++label) {
        result.classes.emplace_back(data.classes[label], by_class[label].value());
    }
    return result;
}

}  // namespace detail

}  // namespace detmetrics
