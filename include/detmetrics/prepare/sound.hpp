// Turns sounds into the boxes that are scored: within the scored time, merged into songs, and
// binned by duration and band.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/decisions/certifier.hpp"
#include "detmetrics/options.hpp"
#include "detmetrics/prepare/songs.hpp"

namespace detmetrics::detail {

inline void drop_unscored_sounds(Dataset& data) {
    if (data.images.scored_time.unused()) return;
    for (const auto& [sounds, noun] :
         {std::pair(&data.truths, "truth"), std::pair(&data.detections, "detection")}) {
        const Index before = sounds->size();
        sounds->keep_if([&data, own = sounds](Index row) {
            const TimeSpans& scored = data.images.scored_time[own->image[row]];
            bool inside = scored.empty() || own->role[row] == Role::present;
            for_each_part(time_of(own->box[row]), scored, [&](const TimeSpan&) { inside = true; });
            return inside;
        });
        if (sounds->size() == before) continue;
        data.warnings.push_back(concat("left out ", counted(before - sounds->size(), noun),
                                       " outside the scored time"));
    }
}

/// Bins are half-open, as those of size are.
template <class Value>
Factor binned(const Objects& sounds, const std::vector<double>& edges, std::string_view unit,
              const Value& value_of) {
    Factor bins{.ordered = true};
    bins.levels.intern(concat('<', edges.front(), unit));
    for (std::size_t i = 1; i < edges.size(); ++i)
        bins.levels.intern(concat(edges[i - 1], '-', edges[i], unit));
    bins.levels.intern(concat(">=", edges.back(), unit));
    for (Index row = 0; row < sounds.size(); ++row) {
        if (const std::optional<double> value = value_of(sounds.box[row]))
            bins.codes.set(
                row, static_cast<Index>(std::ranges::upper_bound(edges, *value) - edges.begin()));
    }
    return bins;
}

/// Each sound gets its bins as attributes, so that its band outlives matching by time alone.
inline Objects as_boxes(Objects sounds, Domain domain, const SoundOptions& options) {
    // A sound from 1.3 s to 2.3 s lasts a second, though the subtraction falls short.
    sounds.attributes["duration"] = binned(sounds, options.duration_edges, "s",
                                           [](const Box& box) { return box.width + instant; });
    sounds.attributes["band"] = binned(sounds, options.band_edges, "Hz", [](const Box& box) {
        return has_frequencies(box) ? std::optional(box.centre().y) : std::nullopt;
    });
    sounds.outline = decltype(sounds.outline)();
    if (domain != Domain::time) return sounds;
    for (Box& box : sounds.box) box = {box.x, 0, box.width, 1};
    return sounds;
}

/// Takes the detections out of `data`, if they are pieces that are to be merged.
inline std::optional<Objects> take_pieces(Dataset& data, const SoundOptions& options) {
    std::optional<double>& gap = data.detections.merge_gap;
    if (options.song_gap || !options.merge) gap = options.song_gap;
    return gap ? std::optional(std::exchange(data.detections, {})) : std::nullopt;
}

/// The detections become the songs at the operating point.
inline void merge_songs(Dataset& data, const Objects& pieces, const Options& options) {
    const SongMerger merger(pieces, *pieces.merge_gap);
    const auto songs_at = [&](double threshold, std::span<const double> by_label = {}) {
        Objects songs = merger.detections(threshold, by_label);
        if (options.class_agnostic) std::ranges::fill(songs.label, 0);
        return as_boxes(std::move(songs), data.domain, options.sound);
    };
    OperatingPoint point;
    if (pieces.scored()) {
        const auto& curves = data.remade_curves =
            song_curves(data, pieces, songs_at, rules_of(options), options.threads);
        std::optional<Matcher> truths;
        point = choose_point(
            data, options,
            [&](Index label) { return label == none ? curves.back() : curves[label]; },
            [&]() -> const Matcher& { return truths.emplace(data, rules_of(options), 1); });
    }
    std::vector<double> scores = point.by_label(data.classes);
    // The pieces of a pooled class still have their species.
    if (options.class_agnostic && !scores.empty()) point.score = std::exchange(scores, {}).front();
    data.detections = songs_at(point.score.value_or(-HUGE_VAL), scores);
    data.notes.push_back(concat("merged detections up to ", *pieces.merge_gap, " s apart into ",
                                counted(data.detections.size(), "song")));
}

inline void prepare_sound(Dataset& data, const std::optional<Objects>& pieces,
                          const Options& options) {
    const SoundOptions& sound = options.sound;
    data.in_pixels = false;
    data.truths = as_boxes(std::move(data.truths), data.domain, sound);
    if (pieces) return merge_songs(data, *pieces, options);
    data.detections = as_boxes(std::move(data.detections), data.domain, sound);
}

}  // namespace detmetrics::detail
