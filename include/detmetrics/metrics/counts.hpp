// Counts at the operating point. They are sums over images, so strata add up and resamples
// reweight.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/geometry/point.hpp"
#include "detmetrics/match/matcher.hpp"

namespace detmetrics::detail {

struct Counts {
    std::int64_t tp = 0;
    std::int64_t fp = 0;
    std::int64_t fn = 0;
    std::int64_t ignored = 0;
    std::int64_t found = 0;
    std::int64_t unplaced = 0;        ///< False alarms that may or may not belong to the stratum.
    std::int64_t occupied = 0;        ///< Images with a truth.
    std::int64_t unclean = 0;         ///< Images with a truth or a false alarm, failed ones aside.
    std::int64_t occupied_pairs = 0;  ///< The same two, for pairs of an image and a class.
    std::int64_t unclean_pairs = 0;
    std::int64_t too_vague = 0;
    std::int64_t absolute_count_error = 0;
    std::int64_t squared_count_error = 0;
    ExactSum squared_offset{};  ///< Between the centres of matched pairs.

    void add(const Counts& other, std::int64_t times = 1) {
        for (const auto field :
             {&Counts::tp, &Counts::fp, &Counts::fn, &Counts::ignored, &Counts::found,
              &Counts::unplaced, &Counts::occupied, &Counts::unclean, &Counts::occupied_pairs,
              &Counts::unclean_pairs, &Counts::too_vague, &Counts::absolute_count_error,
              &Counts::squared_count_error}) {
            this->*field += other.*field * times;
        }
        if (other.tp > 0) squared_offset.add(other.squared_offset, times);
    }
};

/// Counts one image at a time. Hits and misses go by the truth's stratum, the rest by the
/// detection's.
class ImageCounter {
public:
    ImageCounter(const Matcher& matcher, const Matches& matches, const Scope& scope)
        : matcher_(matcher),
          matches_(matches),
          scope_(scope),
          cell_of_(matcher.data().classes.size(), none) {}

    /// Calls `visit(label, counts)` for each class on the image, and returns the counts of all.
    template <class Visit>
    Counts count(Index image, const Visit& visit) {
        return count(image, matcher_.truths_on(image), matcher_.detections_on(image), visit);
    }

    /// The same for some of the image's objects.
    template <class Visit>
    Counts count(Index image, std::span<const Index> truths, std::span<const Index> detections,
                 const Visit& visit) {
        for (const Index truth : truths) add_truth(truth);
        for (const Index detection : detections) add_detection(detection);
        const bool failed = matcher_.data().images.state[image] == ImageState::failed;
        Counts all;
        for (auto& [label, counts] : cells_) {
            finish(counts, failed);
            counts.occupied_pairs = counts.occupied;
            counts.unclean_pairs = counts.unclean;
            all.add(counts);
            visit(label, counts);
            cell_of_[label] = none;
        }
        cells_.clear();
        return finish(all, failed);
    }

private:
    Counts& cell(Index label) {
        if (cell_of_[label] == none) {
            cell_of_[label] = size_of(cells_);
            cells_.emplace_back().first = label;
        }
        return cells_[cell_of_[label]].second;
    }

    void add_truth(Index truth) {
        const Dataset& data = matcher_.data();
        if (!scope_.has_truth(truth) || data.truths.role[truth] == Role::anything) return;
        Counts& counts = cell(data.truths.label[truth]);
        counts.occupied = 1;  // A crowd has no count, but its frame is not empty.
        if (!matcher_.counted(truth)) return;
        const Index hit = matches_.hit_by[truth];
        if (hit != none || matches_.misnamed_by[truth] != none) ++counts.found;
        ++(hit == none ? counts.fn : counts.tp);
        if (hit == none) return;
        counts.squared_offset.add(
            squared_distance(data.truths.box[truth].centre(), data.detections.box[hit].centre()));
    }

    void add_detection(Index detection) {
        const Fate fate = matches_.fate[detection];
        const Member member = scope_.detection(detection);
        if (fate == Fate::below_score || fate == Fate::hit || member == Member::no) return;
        Counts& counts = cell(matcher_.data().detections.label[detection]);
        if (fate == Fate::false_alarm) {
            ++(member == Member::yes ? counts.fp : counts.unplaced);
        } else if (member == Member::yes) {
            ++counts.ignored;
            if (matcher_.data().detections.role[detection] == Role::vague) ++counts.too_vague;
        }
    }

    /// Fills in what describes the image as a whole.
    static const Counts& finish(Counts& counts, bool failed) {
        const std::int64_t error = counts.fp - counts.fn;
        counts.occupied = counts.occupied > 0 ? 1 : 0;
        counts.unclean = !failed && counts.occupied + counts.fp > 0 ? 1 : 0;
        counts.absolute_count_error = std::abs(error);
        counts.squared_count_error = error * error;
        return counts;
    }

    const Matcher& matcher_;
    const Matches& matches_;
    const Scope& scope_;
    std::vector<Index> cell_of_;
    std::vector<std::pair<Index, Counts>> cells_;
};

/// The counts of a set of images.
struct Tally {
    std::int64_t images = 0;
    std::int64_t failed_images = 0;
    Counts overall;
    std::vector<Counts> classes;
    bool whole = false;  ///< Of every image and every object.
};

inline Tally tally(const Matcher& matcher, const Matches& matches, std::span<const Index> images,
                   const Scope& scope = {}) {
    Tally sum;
    sum.images = std::ssize(images);
    sum.whole = images.size() == matcher.data().images.size() && scope.truths.empty();
    sum.classes.resize(matcher.data().classes.size());
    ImageCounter counter(matcher, matches, scope);
    const auto add = [&](Index label, const Counts& counts) { sum.classes[label].add(counts); };
    for (const Index image : images) {
        sum.overall.add(counter.count(image, add));
        if (matcher.data().images.state[image] == ImageState::failed) ++sum.failed_images;
    }
    return sum;
}

}  // namespace detmetrics::detail
