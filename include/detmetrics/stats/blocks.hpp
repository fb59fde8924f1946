// A crowded image is cut into blocks of space, and a recording into blocks of time, so that one
// orthomosaic is more than one observation. Any other image, and a unit of presence, is one block.
// Only the truths decide the cuts, so all models share them.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/match/matcher.hpp"

namespace detmetrics::detail {

/// The leaves of a k-d tree on each image, so that blocks with near numbers lie near each other.
class Blocks {
public:
    static constexpr Index least_to_cut = 20;
    static constexpr Index truths_per_block = 5;

    Blocks() = default;

    /// Numbers the blocks through the images in the given `order`.
    Blocks(const Matcher& matcher, std::span<const Index> order)
        : ranges_(order.size()), of_truth_(matcher.data().truths.size()) {
        for (const Index image : order) {
            const std::span<const Index> on_image = matcher.truths_on(image);
            std::vector<Index> truths(on_image.begin(), on_image.end());
            const bool whole = truths.size() < least_to_cut || !matcher.data().unit.empty();
            const Index count = whole ? 1 : size_of(truths) / truths_per_block;
            ranges_[image] = {size(), count};
            image_of_.insert(image_of_.end(), count, image);
            cuts_.resize(size());
            split(matcher.data(), truths, ranges_[image]);
        }
    }

    [[nodiscard]] Index size() const { return size_of(image_of_); }
    [[nodiscard]] Index first_on(Index image) const { return ranges_[image].first; }
    [[nodiscard]] Index count_on(Index image) const { return ranges_[image].count; }
    [[nodiscard]] Index image_of(Index block) const { return image_of_[block]; }
    [[nodiscard]] Index of_truth(Index row) const { return of_truth_[row]; }

    [[nodiscard]] Index at(Index image, const Point& point) const {
        Range range = ranges_[image];
        while (range.count > 1) {
            const Cut& cut = cuts_[range.upper().first];
            range = (cut.across ? point.x : point.y) < cut.at ? range.lower() : range.upper();
        }
        return range.first;
    }

    /// The time that a block of a recording covers.
    [[nodiscard]] TimeSpan time_of(Index block) const {
        const auto [first, count] = ranges_[image_of_[block]];
        return {block == first ? -HUGE_VAL : cuts_[block].at,
                block + 1 == first + count ? HUGE_VAL : cuts_[block + 1].at};
    }

    /// The block of each detection: that of the truth that it fits best, or else of its centre.
    [[nodiscard]] std::vector<Index> of_detections(const Matcher& matcher) const {
        const Objects& detections = matcher.data().detections;
        std::vector<Index> blocks(detections.size());
        for (Index row = 0; row < detections.size(); ++row)
            blocks[row] = at(detections.image[row], detections.box[row].centre());
        for (const Candidates& candidates : matcher.candidates()) {
            const Graph& graph = candidates.same_class;
            for (const Contender& contender : graph.contenders) {
                const Index truth = graph.truths[graph.pairs[contender.begin].truth];
                if (matcher.counted(truth)) blocks[contender.detection] = of_truth_[truth];
            }
        }
        return blocks;
    }

private:
    struct Range {
        Index first = 0;
        Index count = 0;

        [[nodiscard]] Range lower() const { return {first, count / 2}; }
        [[nodiscard]] Range upper() const { return {first + count / 2, count - count / 2}; }
    };
    struct Cut {
        double at = 0;
        bool across = true;  ///< It parts left from right.
    };

    void split(const Dataset& data, std::span<Index> truths, Range range) {
        if (range.count == 1) {
            for (const Index row : truths) of_truth_[row] = range.first;
            return;
        }
        const auto centre = [&](Index row) { return data.truths.box[row].centre(); };
        const auto extent = [&](double Point::* axis) {
            const auto along = [&](Index row) { return centre(row).*axis; };
            const auto [low, high] = std::ranges::minmax(truths, {}, along);
            return along(high) - along(low);
        };
        const bool across = data.is_sound() || extent(&Point::x) >= extent(&Point::y);
        const auto place = [&](Index row) {
            const auto [x, y] = centre(row);
            return across ? std::pair(x, y) : std::pair(y, x);
        };
        const std::size_t half = truths.size() * range.lower().count / range.count;
        std::ranges::nth_element(truths, truths.begin() + static_cast<std::ptrdiff_t>(half), {},
                                 place);
        const Index last = std::ranges::max(truths.first(half), {}, place);
        cuts_[range.upper().first] = {(place(last).first + place(truths[half]).first) / 2, across};
        split(data, truths.first(half), range.lower());
        split(data, truths.subspan(half), range.upper());
    }

    std::vector<Range> ranges_;
    std::vector<Index> of_truth_;
    std::vector<Index> image_of_;
    std::vector<Cut> cuts_;  ///< Each under the first block on its upper side.
};

}  // namespace detmetrics::detail
