// When a detection is close enough to a truth: the one place that turns geometry into numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"
#include "detmetrics/geometry/point.hpp"
#include "detmetrics/match/box_tree.hpp"
#include "detmetrics/match/graph.hpp"
#include "detmetrics/match/protocol.hpp"

namespace detmetrics {

namespace detail {

/// Under `identity` all objects of an image have one box, so each lies at distance 0 from the rest.
enum class Measure : std::uint8_t { iou, distance, inside, identity };

}  // namespace detail

enum class Matching : std::uint8_t {
    greedy,   ///< By falling score, each detection takes the best truth that is left.
    optimal,  ///< The most pairs, then the least total squared distance or the largest total IoU.
};

namespace detail {

template <>
inline constexpr std::array<std::string_view, 2> names_of<Matching>{"greedy", "optimal"};

/// Everything that decides which detection matches which truth.
struct Rules {
    Measure measure = Measure::iou;
    std::vector<double> thresholds{0.5};  ///< The least IoU of each lane, or the one radius.
    Matching matching = Matching::greedy;
    Protocol protocol{};
    bool confusions = true;  ///< Whether to find the pairs of different classes too.

    [[nodiscard]] Lanes lanes() const { return first_lanes(size_of(thresholds)); }
};

class Criterion {
public:
    Criterion(const Dataset& data, const Rules& rules)
        : truths_(data.truths),
          detections_(data.detections),
          known_(data.known_overlaps),
          rules_(rules),
          least_(rules.thresholds) {
        // Rounding can leave the IoU of identical boxes a hair under 1.
        for (double& threshold : least_) threshold = std::min(threshold, 1 - 1e-10);
        lowest_ = std::ranges::min(least_);
    }

    /// A truth can pair only with the detections whose `probe` meets its `reach`.
    [[nodiscard]] Extent reach(Index truth) const {
        const Box box = as_read(truths_.box[truth]);
        const bool by_centre = rules_.measure == Measure::distance && !is_region(truth);
        const Outline* outline = truths_.outline[truth].get();
        const double margin =
            outline != nullptr && rules_.measure == Measure::iou ? outline->margin_at(lowest_) : 0;
        return Extent::of(by_centre ? bounds(box.centre()) : box).grown(margin, margin);
    }

    [[nodiscard]] Extent probe(Index detection) const {
        const Box box = as_read(detections_.box[detection]);
        const double slack = 1e-6 * (std::abs(box.x) + std::abs(box.y) + box.width + box.height);
        if (rules_.measure == Measure::iou) {
            // At IoU t, a truth covers at least t of a box's width and t of its height. Probing for
            // that rules out most overlapping boxes before any IoU is computed.
            const double t = detections_.outline.unused() && !known_ ? lowest_ : 0;
            return Extent::of(box).grown(slack - t * box.width, slack - t * box.height);
        }
        if (rules_.measure == Measure::inside && truths_.points) return Extent::of(box);
        const double radius = rules_.thresholds[0] * (1 + 1e-6) + slack;
        return Extent::of(bounds(box.centre())).grown(radius, radius);
    }

    /// How similar the two are, and at which thresholds they may match. `Pair::truth` is left
    /// unset.
    [[nodiscard]] Pair compare(Index detection, Index truth) const {
        if (rules_.measure != Measure::iou) return compare_centres(detection, truth);
        Pair pair{.similarity = overlap(detection, truth)};
        if (pair.similarity < lowest_) return pair;
        for (Index lane = 0; lane < least_.size(); ++lane) {
            pair.lanes |=
                static_cast<Lanes>(static_cast<unsigned>(pair.similarity >= least_[lane]) << lane);
        }
        return pair;
    }

    [[nodiscard]] bool is_region(Index truth) const {
        return rules_.protocol.treatment(truths_.role[truth]) == Treatment::region;
    }

private:
    [[nodiscard]] Box as_read(const Box& box) const {
        return rules_.protocol.overlap == Overlap::whole_pixels ? in_whole_pixels(box) : box;
    }

    [[nodiscard]] double overlap(Index detection, Index truth) const {
        const Outline* outline = detections_.outline[detection].get();
        const Outline* other = truths_.outline[truth].get();
        if (outline != nullptr && other != nullptr) {
            return is_region(truth) ? outline->share_in(*other)
                                    : outline->similarity_to(*other, lowest_);
        }
        if (other != nullptr && known_) {
            const auto found = known_->find({detection, truth});
            return found == known_->end() ? 0 : found->second;
        }
        const Box a = as_read(detections_.box[detection]);
        const Box b = as_read(truths_.box[truth]);
        if (is_region(truth)) return share_inside(a, b);
        const bool single = rules_.protocol.overlap == Overlap::single_precision;
        return single ? single_precision_iou(a, b) : similarity(a, b);
    }

    [[nodiscard]] Pair compare_centres(Index detection, Index truth) const {
        const Box& a = detections_.box[detection];
        const Box& b = truths_.box[truth];
        const double squared = squared_distance(a.centre(), b.centre());
        bool close = false;
        if (!truths_.points && (rules_.measure == Measure::inside || is_region(truth))) {
            close = inside(a.centre(), b);
        } else if (rules_.measure == Measure::inside) {
            close = inside(b.centre(), a);
        } else {
            close = std::sqrt(squared) <= rules_.thresholds[0];
        }
        return {.similarity = -squared, .lanes = close ? in_force : Lanes{0}};
    }

    const Objects& truths_;
    const Objects& detections_;
    const decltype(Dataset::known_overlaps)& known_;
    const Rules& rules_;
    std::vector<double> least_;
    double lowest_ = 0;
};

}  // namespace detail

}  // namespace detmetrics
