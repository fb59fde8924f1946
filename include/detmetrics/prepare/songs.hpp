// Overlapping clips see a song in pieces, which are merged before they are scored. A weak piece can
// bridge two songs, so each score threshold needs a merge of its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/geometry/time.hpp"
#include "detmetrics/metrics/counts.hpp"
#include "detmetrics/metrics/curve.hpp"
#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/metrics/score_rule.hpp"

namespace detmetrics::detail {

struct Song {
    Index recording = 0;
    Index label = 0;
    TimeFrequencyBox extent{};
    double top_score = 0;
    double total_score = 0;
    Index pieces = 0;
};

class SongMerger {
public:
    /// A piece joins a song of its class if it starts at most `gap` seconds after that song's end.
    SongMerger(const Objects& pieces, double gap)
        : pieces_(pieces), gap_(gap), order_(every_row(pieces.size())) {
        std::ranges::sort(order_, {}, [&](Index row) {
            return std::tie(pieces.image[row], pieces.label[row], pieces.box[row]);
        });
    }

    /// The songs that the pieces scoring `least` or more make.
    [[nodiscard]] std::vector<Song> songs(double least) const {
        std::vector<Song> songs;
        for (const Index row : order_) {
            const double score = pieces_.scored() ? pieces_.score[row] : HUGE_VAL;
            if (score < least) continue;
            const Box& box = pieces_.box[row];
            if (songs.empty() || songs.back().recording != pieces_.image[row] ||
                songs.back().label != pieces_.label[row] ||
                box.x - songs.back().extent.time.end > gap_) {
                songs.push_back({pieces_.image[row],
                                 pieces_.label[row],
                                 {time_of(box), box.y, box.bottom()},
                                 score});
            }
            Song& song = songs.back();
            song.extent.time.end = std::max(song.extent.time.end, box.right());
            song.extent.low_hz = std::min(song.extent.low_hz, box.y);
            song.extent.high_hz = std::max(song.extent.high_hz, box.bottom());
            song.top_score = std::max(song.top_score, score);
            song.total_score += score;
            ++song.pieces;
        }
        return songs;
    }

    /// Those songs as detections, each with the score of its best piece.
    [[nodiscard]] Objects detections(double least) const {
        Objects objects;
        for (const Song& song : songs(least)) {
            objects.add(song.recording, song.label, bounds(song.extent),
                        pieces_.scored() ? std::optional(song.top_score) : std::nullopt);
        }
        return objects;
    }

private:
    const Objects& pieces_;
    double gap_;
    std::vector<Index> order_;
};

/// The counts at 101 evenly spaced thresholds, from 0 to 1 unless the scores reach further.
class SongSweep {
public:
    /// `songs_at(threshold)` gives the dataset to be matched, always with the same classes.
    SongSweep(std::span<const double> scores, const std::function<Dataset(double)>& songs_at,
              Rules rules, unsigned threads) {
        double lowest = 0;
        double highest = 1;
        for (const double score : scores) {
            lowest = std::min(lowest, score);
            highest = std::max(highest, score);
        }
        rules.thresholds.resize(1);
        parallel_for(cuts_.size(), threads, [&](Index i) {
            Cut& cut = cuts_[i];
            cut.score = lowest + (highest - lowest) * i / intervals;
            const Matcher matcher(songs_at(cut.score), rules, 1);
            const Tally counts =
                tally(matcher, matcher.matches({}), every_row(matcher.data().images.size()));
            for (const Counts& own : counts.classes) cut.counts.push_back({own.tp, own.fp, own.fn});
            cut.counts.push_back({counts.overall.tp, counts.overall.fp, counts.overall.fn});
            if (i == 0) recordings_ = counts.images;
        });
    }

    /// The curve of one class, or with `none` of all together.
    [[nodiscard]] Curve curve(Index label, double beta) const {
        std::vector<Step> falling = steps(label);
        std::ranges::reverse(falling);
        return {falling, truths(label), ScoreRule(ScoreRule::Goal::best, beta).value};
    }

    /// Of equally good thresholds, this gives the lowest.
    [[nodiscard]] Figure choose_score(const ScoreRule& rule, Index label = none) const {
        return detail::choose_score(rule, steps(label), truths(label), recordings_);
    }

    void set_best(Metrics& metrics, Index label) const {
        metrics.best_f1 = metrics.best_score = std::nullopt;
        for (const Step& step : steps(label)) {
            const double f1 = f_beta_at(step, truths(label));
            if (truths(label) == 0 || f1 <= metrics.best_f1.value_or(0)) continue;
            metrics.best_f1 = f1;
            metrics.best_score = step.score;
        }
        if (truths(label) > 0) metrics.best_f1 = metrics.best_f1.value_or(0);
    }

private:
    static constexpr Index intervals = 100;

    struct Outcomes {
        std::int64_t tp, fp, fn;
    };
    struct Cut {
        double score = 0;
        std::vector<Outcomes> counts;  ///< Of each class, and then of all.

        [[nodiscard]] const Outcomes& of(Index label) const {
            return label == none ? counts.back() : counts[label];
        }
    };

    /// By rising score, and without the thresholds that leave no song.
    [[nodiscard]] std::vector<Step> steps(Index label) const {
        std::vector<Step> result;
        for (const Cut& cut : cuts_) {
            const Outcomes& counts = cut.of(label);
            if (counts.tp + counts.fp > 0) result.push_back({cut.score, counts.tp, counts.fp});
        }
        return result;
    }

    [[nodiscard]] std::int64_t truths(Index label) const {
        return cuts_[0].of(label).tp + cuts_[0].of(label).fn;
    }

    std::vector<Cut> cuts_ = std::vector<Cut>(intervals + 1);
    std::int64_t recordings_ = 0;
};

}  // namespace detmetrics::detail
