// Cuts recordings into windows, and puts each sound into the windows that hold enough of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "detmetrics/geometry/time.hpp"
#include "detmetrics/options.hpp"

namespace detmetrics::detail {

inline constexpr double most_windows = 1e8;

/// Window k runs from k * hop for `length` seconds.
struct Grid {
    double length = 0;
    double hop = 0;

    [[nodiscard]] TimeSpan window(std::int64_t k) const {
        return {static_cast<double>(k) * hop, static_cast<double>(k) * hop + length};
    }
};

/// Classifiers write times to about this.
inline constexpr double grid_slack = 2e-3;

/// The grid on which `sounds` lie, if they do. Unless their format says that they are windows, that
/// takes one length, no bands of their own, and enough distinct starts to be no accident. The last
/// window of a recording may be short, and a format of windows may join neighbours into one row.
inline std::optional<Grid> grid_of(const Objects& sounds, Index recordings) {
    const auto milliseconds = [](double seconds) { return std::llround(seconds * 1000); };
    std::vector<double> last_start(recordings);
    for (Index row = 0; row < sounds.size(); ++row) {
        const Box& box = sounds.box[row];
        last_start[sounds.image[row]] = std::max(last_start[sounds.image[row]], box.x);
        if (box.x < 0 ||
            (!sounds.windowed && (box.y != sounds.box[0].y || box.height != sounds.box[0].height)))
            return {};
    }
    std::int64_t step = 0;
    std::int64_t shortest = INT64_MAX;
    std::int64_t longest = 0;
    std::set<std::int64_t> starts;
    for (Index row = 0; row < sounds.size(); ++row) {
        const Box& box = sounds.box[row];
        if (row > 0 && box == sounds.box[row - 1]) continue;
        step = std::gcd(step, milliseconds(box.x));
        if (starts.size() < 10) starts.insert(milliseconds(box.x));
        longest = std::max<std::int64_t>(longest, milliseconds(box.width));
        if (box.x < last_start[sounds.image[row]])
            shortest = std::min<std::int64_t>(shortest, milliseconds(box.width));
    }
    const std::int64_t length = std::min(shortest, longest);
    if (length == 0) return {};
    const std::int64_t hop = step % length == 0 ? length
                             : step < length    ? step
                                                : std::gcd(step, length);
    const bool plain = length == longest && starts.size() >= (hop == length ? 3 : 10) &&
                       (hop == length || step < length);
    if (hop * 30 < length || !(sounds.windowed || plain)) return {};
    return Grid{static_cast<double>(length) / 1000, static_cast<double>(hop) / 1000};
}

inline Grid grid_in_force(const Dataset& data, const Options& options) {
    if (const auto length = options.sound.window) return {*length, *length};
    if (options.protocol.birdnet_windows) return {3, 3};
    if (const auto own = grid_of(data.detections, data.images.size())) return *own;
    if (const auto own = grid_of(data.truths, data.images.size()); own && data.truths.windowed)
        return *own;
    if (data.detections.windowed && data.detections.size() == 0) return {3, 3};
    throw Error("the detections lie on no fixed grid, so the length of a window must be stated");
}

/// Whether a sound is in a window. If it is itself one of the grid's, it is in no neighbour.
inline bool in_window(const TimeSpan& sound, const TimeSpan& window, bool own_window,
                      const Options& options) {
    const double least = options.sound.min_overlap;
    if (options.protocol.birdnet_windows)
        return window.start <= sound.end - least && window.end >= sound.start + least;
    if (own_window) {
        return std::abs(window.start - sound.start) < grid_slack ||
               (window.start > sound.start && window.end < sound.end + grid_slack);
    }
    if (sound.start == sound.end) return window.start <= sound.start && sound.start < window.end;
    const double shared = std::min(sound.end, window.end) - std::max(sound.start, window.start);
    return shared > instant && shared + instant >= std::min({least, (sound.end - sound.start) / 2,
                                                             window.end - window.start});
}

/// The windows of each recording's scored time, in order.
struct Windows {
    Grid grid;
    Groups<std::int64_t> numbers{};  ///< Of each recording. A window's row is its place in `items`.
    std::vector<double> ends{};      ///< Of each recording.
};

/// Where the scored time is unknown, a recording ends with its last sound.
inline Windows windows_of(const Dataset& data, const Grid& grid) {
    Windows windows{.grid = grid, .ends = std::vector<double>(data.images.size())};
    for (const Objects* sounds : {&data.truths, &data.detections}) {
        for (Index row = 0; row < sounds->size(); ++row) {
            double& end = windows.ends[sounds->image[row]];
            end = std::max({end, sounds->box[row].right(), sounds->box[row].x + 2 * grid_slack});
        }
    }
    std::vector<std::int64_t>& numbers = windows.numbers.items;
    for (Index image = 0; image < data.images.size(); ++image) {
        TimeSpans scored = data.images.scored_time[image];
        if (scored.empty()) scored = {{0, windows.ends[image]}};
        windows.ends[image] = scored.back().end;
        std::int64_t k = 0;
        for (const TimeSpan& span : scored) {
            if (static_cast<double>(numbers.size()) + (span.end - span.start) / grid.hop >
                most_windows)
                throw Error("there would be more than ", std::int64_t(most_windows), " windows");
            k = std::max(k, static_cast<std::int64_t>((span.start + grid_slack) / grid.hop));
            for (bool reached = false; !reached && grid.window(k).start < span.end - grid_slack;
                 ++k) {
                numbers.push_back(k);
                reached = grid.window(k).end > span.end - grid_slack;
            }
        }
        windows.numbers.close();
    }
    return windows;
}

/// A row for each sound in each of its windows.
inline Objects in_windows(const Objects& sounds, const Windows& windows, bool own_windows,
                          const Options& options) {
    const Grid& grid = windows.grid;
    Objects placed;
    placed.reserve(sounds.size(), sounds.scored());
    for (Index row = 0; row < sounds.size(); ++row) {
        if (sounds.role[row] == Role::present)
            throw Error("some labels have no times, so they are in no window. Score by recording");
        const TimeSpan sound = time_of(sounds.box[row]);
        const auto numbers = windows.numbers[sounds.image[row]];
        const auto before = [&](std::int64_t k) { return grid.window(k).end < sound.start; };
        auto at = std::ranges::partition_point(numbers, before);
        // Overlapping windows may run on past the first that reaches the recording's end.
        const bool spare =
            own_windows && !numbers.empty() && grid.window(numbers.back()).start < sound.start;
        for (; at != numbers.end() && grid.window(*at).start <= sound.end; ++at) {
            TimeSpan window = grid.window(*at);
            if (options.protocol.birdnet_windows)
                window.end = std::min(window.end, windows.ends[sounds.image[row]]);
            if (!in_window(sound, window, own_windows, options) &&
                !(spare && at + 1 == numbers.end()))
                continue;
            placed.image.push_back(static_cast<Index>(&*at - windows.numbers.items.data()));
            placed.label.push_back(sounds.label[row]);
            placed.role.set(placed.size() - 1, sounds.role[row]);
            if (!sounds.scored()) continue;
            placed.score.push_back(options.protocol.birdnet_windows
                                       ? static_cast<float>(sounds.score[row])
                                       : sounds.score[row]);
        }
    }
    return placed;
}

/// Replaces the recordings by their windows, and returns the span of each as a box.
inline std::vector<Box> cut_into_windows(Dataset& data, const Options& options) {
    if (!data.is_sound()) throw Error("windows are for sound, but these are pictures");
    const Grid grid = grid_in_force(data, options);
    const Images& recordings = data.images;
    const Windows windows = windows_of(data, grid);
    for (Objects* sounds : {&data.truths, &data.detections}) {
        const bool classified = sounds->windowed || sounds == &data.detections;
        const auto own = classified ? grid_of(*sounds, recordings.size()) : std::nullopt;
        const bool same = own && own->length == grid.length &&
                          std::abs(std::remainder(own->hop, grid.hop)) < instant;
        *sounds = in_windows(*sounds, windows, same, options);
    }
    Images units;
    std::vector<Box> boxes;
    boxes.reserve(windows.numbers.items.size());
    Factors conditions = recordings.conditions;
    for (Index image = 0; image < recordings.size(); ++image) {
        conditions.set("recording", image, recordings.name(image));
        data.every_unit = data.every_unit && (!recordings.scored_time[image].empty() ||
                                              options.protocol.birdnet_windows);
        for (const std::int64_t k : windows.numbers[image]) {
            boxes.push_back(bounds(grid.window(k)));
            const Index row = units.ids.intern(concat(
                recordings.ids[image], " at ", std::round(boxes.back().x * 1e4) / 1e4, " s"));
            units.state.set(row, recordings.state[image]);
        }
    }
    for (const auto& [name, factor] : conditions) {
        Factor& own = units.conditions[name] = {.levels = factor.levels};
        for (Index image = 0; image < recordings.size(); ++image) {
            for (Index row = windows.numbers.starts[image]; row < windows.numbers.starts[image + 1];
                 ++row)
                own.codes.set(row, factor.codes[image]);
        }
    }
    data.notes.push_back(
        concat("windows of ", grid.length, " s",
               grid.hop == grid.length ? "" : concat(" start every ", grid.hop, " s")));
    if (!data.every_unit) {
        data.warnings.emplace_back(
            "the recordings' lengths are unknown, so tn, specificity and ROC-AUC are undefined, "
            "and AP counts the windows up to each one's last sound. Give their duration, or a uem "
            "file");
    }
    data.images = std::move(units);
    return boxes;
}

}  // namespace detmetrics::detail
