// Sounds: a span of time, or a box of seconds by Hz. Both are matched by IoU, through their bounds,
// in which x is time and y is frequency. A span is a box of unit height.
#pragma once

#include <algorithm>
#include <vector>

#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/tables.hpp"
#include "detmetrics/geometry/box.hpp"

namespace detmetrics {

struct TimeFrequencyBox {
    TimeSpan time{};
    double low_hz = 0;
    double high_hz = 0;
};

/// Throws Error if the span ends before it starts.
inline Box bounds(const TimeSpan& span) {
    if (span.end < span.start)
        throw Error("the end (", span.end, " s) is before the start (", span.start, " s)");
    return {.x = span.start, .y = 0, .width = span.end - span.start, .height = 1};
}

inline Box bounds(const TimeFrequencyBox& sound) {
    if (sound.high_hz < sound.low_hz) {
        throw Error("the high frequency (", sound.high_hz, " Hz) is under the low one (",
                    sound.low_hz, " Hz)");
    }
    const Box span = bounds(sound.time);
    return {span.x, sound.low_hz, span.width, sound.high_hz - sound.low_hz};
}

namespace detail {

/// Times closer than this are the same, as in pyannote.
inline constexpr double instant = 1e-6;

inline TimeSpan time_of(const Box& box) { return {box.x, box.right()}; }
inline bool has_frequencies(const Box& box) { return box.y != 0 || box.height != 1; }

template <class S>
inline constexpr Domain domain_of = Domain::picture;
template <>
inline constexpr Domain domain_of<TimeSpan> = Domain::time;
template <>
inline constexpr Domain domain_of<TimeFrequencyBox> = Domain::time_frequency;

template <class S>
concept Sound = domain_of<S> != Domain::picture;

}  // namespace detail

template <detail::Sound S>
double area(const S& sound) {
    return area(bounds(sound));
}

template <detail::Sound S>
double similarity(const S& detection, const S& truth) {
    return similarity(bounds(detection), bounds(truth));
}

template <detail::Sound S>
double share_inside(const S& detection, const S& region) {
    return share_inside(bounds(detection), bounds(region));
}

namespace detail {

/// Spans in order, none of which meets the next.
using TimeSpans = std::vector<TimeSpan>;

/// The time that any of `spans` covers.
inline TimeSpans united(std::vector<TimeSpan> spans) {
    std::ranges::sort(spans);
    TimeSpans result;
    for (const TimeSpan& span : spans) {
        if (span.end <= span.start) continue;
        if (result.empty() || span.start > result.back().end) result.push_back(span);
        result.back().end = std::max(result.back().end, span.end);
    }
    return result;
}

/// Calls `visit(part)` for each part of `span` that lies in `spans`. An instant is its own part.
template <class Visit>
void for_each_part(const TimeSpan& span, const TimeSpans& spans, const Visit& visit) {
    auto at = std::ranges::lower_bound(spans, span.start, {}, &TimeSpan::end);
    for (; at != spans.end() && at->start <= span.end; ++at) {
        const TimeSpan part{std::max(span.start, at->start), std::min(span.end, at->end)};
        if (part.start < part.end || span.start == span.end) visit(part);
    }
}

inline TimeSpans without(const TimeSpans& spans, const TimeSpans& holes) {
    TimeSpans result;
    for (TimeSpan rest : spans) {
        for_each_part(TimeSpan(rest), holes, [&](const TimeSpan& hole) {
            if (rest.start < hole.start) result.push_back({rest.start, hole.start});
            rest.start = hole.end;
        });
        if (rest.start < rest.end) result.push_back(rest);
    }
    return result;
}

inline double duration(const TimeSpans& spans) {
    double seconds = 0;
    for (const TimeSpan& span : spans) seconds += span.end - span.start;
    return seconds;
}

}  // namespace detail

}  // namespace detmetrics
