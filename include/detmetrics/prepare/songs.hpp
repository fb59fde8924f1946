// Overlapping clips see a song in pieces, which are merged before they are scored. A weak piece can
// bridge two songs, so each score threshold needs a merge of its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/core/parallel.hpp"
#include "detmetrics/geometry/time.hpp"
#include "detmetrics/metrics/counts.hpp"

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
    SongMerger(const Objects& pieces, double gap) : scored_(pieces.scored()), gap_(gap) {
        pieces_.reserve(pieces.size());
        for (Index row = 0; row < pieces.size(); ++row) {
            pieces_.push_back({pieces.image[row], pieces.label[row], pieces.box[row],
                               scored_ ? pieces.score[row] : HUGE_VAL});
        }
        std::ranges::sort(pieces_, {}, [](const Piece& piece) {
            return std::tie(piece.recording, piece.label, piece.box, piece.score);
        });
    }

    /// The songs that the pieces scoring `least` or more make, or their class's entry in
    /// `by_label` if that is not empty.
    [[nodiscard]] std::vector<Song> songs(double least,
                                          std::span<const double> by_label = {}) const {
        std::vector<Song> songs;
        for (const auto& [recording, label, box, score] : pieces_) {
            if (score < (by_label.empty() ? least : by_label[label])) continue;
            if (songs.empty() || songs.back().recording != recording ||
                songs.back().label != label || box.x - songs.back().extent.time.end > gap_) {
                songs.push_back({recording, label, {time_of(box), box.y, box.bottom()}, score});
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
    [[nodiscard]] Objects detections(double least, std::span<const double> by_label = {}) const {
        Objects objects{.merge_gap = gap_};
        const std::vector<Song> merged = songs(least, by_label);
        objects.reserve(merged.size(), scored_);
        for (const Song& song : merged) {
            objects.add(song.recording, song.label, bounds(song.extent),
                        scored_ ? std::optional(song.top_score) : std::nullopt);
        }
        return objects;
    }

private:
    struct Piece {
        Index recording;
        Index label;
        Box box;
        double score;
    };

    std::vector<Piece> pieces_;  ///< Copied in order, because every threshold walks them all.
    bool scored_;
    double gap_;
};

/// `Dataset::remade_curves` at 101 evenly spaced thresholds, from 0 to 1 unless the scores of the
/// `pieces` reach further. `data` has no detections, and `songs_at(threshold)` gives them.
template <class SongsAt>
std::vector<std::vector<Step>> song_curves(const Dataset& data, const Objects& pieces,
                                           const SongsAt& songs_at, Rules rules, unsigned threads) {
    constexpr Index intervals = 100;
    double lowest = 0;
    double highest = 1;
    for (const double score : pieces.score) {
        lowest = std::min(lowest, score);
        highest = std::max(highest, score);
    }
    rules.thresholds.resize(1);
    rules.confusions = false;
    std::vector curves(data.classes.size() + 1, std::vector<Step>(intervals + 1));
    parallel_for(intervals + 1, threads, [&](Index i) {
        const double score = lowest + (highest - lowest) * i / intervals;
        Dataset own = data;
        own.detections = songs_at(score);
        const Matcher matcher(std::move(own), rules, 1);
        Tally counts = tally(matcher, matcher.matches({}), every_row(data.images.size()));
        counts.classes.push_back(counts.overall);
        for (Index label = 0; label < curves.size(); ++label)
            curves[label][i] = {score, counts.classes[label].tp, counts.classes[label].fp};
    });
    for (auto& steps : curves) std::erase_if(steps, [](const Step& s) { return s.tp + s.fp == 0; });
    return curves;
}

}  // namespace detmetrics::detail
