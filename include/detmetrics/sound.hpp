// What `evaluate` does for sound before and after the matcher, which itself sees only boxes.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "detmetrics/options.hpp"
#include "detmetrics/prepare/songs.hpp"
#include "detmetrics/result.hpp"
#include "detmetrics/strata/sound.hpp"
#include "detmetrics/strata/strata.hpp"

namespace detmetrics::detail {

inline void require_sound_rules(const Rules& rules) {
    if (rules.measure != Measure::iou)
        throw Error("sounds are matched by IoU. For a tolerance in seconds, see --event-collar");
    if (rules.protocol.overlap == Overlap::whole_pixels)
        throw Error("the ", rules.protocol.name, " protocol adds a pixel, which sound lacks");
}

inline void drop_unscored_sounds(Dataset& data) {
    if (data.images.scored_time.unused()) return;
    for (const auto& [sounds, noun] :
         {std::pair(&data.truths, "truth"), std::pair(&data.detections, "detection")}) {
        const Index before = sounds->size();
        sounds->keep_if([&data, own = sounds](Index row) {
            const TimeSpans& scored = data.images.scored_time[own->image[row]];
            bool inside = scored.empty();
            for_each_part(time_of(own->box[row]), scored, [&](const TimeSpan&) { inside = true; });
            return inside;
        });
        if (sounds->size() == before) continue;
        data.warnings.push_back(concat("left out ", counted(before - sounds->size(), noun),
                                       " outside the scored time"));
    }
}

inline void settle_sounds(Objects& sounds, Domain domain, const SoundOptions& options) {
    bin_sounds(sounds, options.duration_edges, options.band_edges);
    sounds.outline = decltype(sounds.outline)();
    if (domain != Domain::time) return;
    for (Box& box : sounds.box) box = {box.x, 0, box.width, 1};
}

/// Makes songs of the detections, and boxes of both sides. If it merges, `score` becomes the
/// threshold at which it did, and it returns the counts at the others. `select` is what will then
/// narrow the data.
inline std::shared_ptr<const SongSweep> prepare_sound(Dataset& data, const Options& options,
                                                      std::optional<ScoreRule>& score,
                                                      void (*select)(Dataset&, const Options&)) {
    const Rules rules = rules_of(options);
    const SoundOptions& sound = options.sound;
    require_sound_rules(rules);
    if (std::exchange(data.sounds_settled, true)) return nullptr;
    data.in_pixels = false;
    drop_unscored_sounds(data);
    settle_sounds(data.truths, data.domain, sound);
    if (sound.song_gap || !sound.merge) data.song_gap = sound.song_gap;
    if (!data.song_gap) {
        settle_sounds(data.detections, data.domain, sound);
        return nullptr;
    }

    const Objects pieces = std::exchange(data.detections, {});
    const SongMerger merger(pieces, *data.song_gap);
    const auto songs_at = [&](double threshold) {
        Objects songs = merger.detections(threshold);
        settle_sounds(songs, data.domain, sound);
        return songs;
    };
    const auto dataset_at = [&](double threshold) {
        Dataset copy = data;
        copy.detections = songs_at(threshold);
        select(copy, options);
        return copy;
    };
    std::shared_ptr<const SongSweep> sweep;
    if (pieces.scored()) {
        sweep = std::make_shared<SongSweep>(pieces.score, dataset_at, rules, options.threads);
        if (score) score = sweep->choose_score(*score);
    }
    data.detections = songs_at(sweep && score ? score->value : -HUGE_VAL);
    data.notes.push_back(concat("merged detections up to ", *data.song_gap, " s apart into ",
                                counted(data.detections.size(), "song")));
    return sweep;
}

/// Adds the timeline, and takes out the figures that mean nothing for sound.
inline void finish_sound(Result& result) {
    const Matcher& matcher = result.evaluation->matcher();
    const Options& options = result.settings;
    const RecordingSums sums(matcher, result.evaluation->matches(), options.sound.timeline);
    result.timeline = sums.of(every_row(matcher.data().images.size()));
    const auto tidy = [&](Breakdown& breakdown) {
        const auto clear = [&](Metrics& metrics) {
            metrics.location_rmse.reset();
            if (result.song_sweep) metrics.best_f1 = metrics.best_score = std::nullopt;
        };
        clear(breakdown.overall);
        for (auto& entry : breakdown.classes) clear(entry.second);
    };
    tidy(result);
    for (auto& [by, levels] : result.strata) {
        for (auto& level : levels) tidy(level.second);
        const Strata strata(matcher, by, options.size_edges);
        if (strata.scopes() > 1) continue;
        auto& figures = result.timeline->strata.emplace_back(by, Named<TimelineFigures>()).second;
        for (Index set = 0; set < strata.image_sets(); ++set)
            figures.emplace_back(strata.name(set, 0), sums.of(strata.images(set)));
    }
    if (!result.song_sweep) return;
    result.song_sweep->set_best(result.overall, none);
    for (auto& [name, metrics] : result.classes)
        result.song_sweep->set_best(metrics, matcher.data().classes.find(name));
}

}  // namespace detmetrics::detail
