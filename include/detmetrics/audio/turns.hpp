// Lays the true and the detected sounds of one recording over each other. Time is cut at every
// boundary, and each piece is weighed by its length. Every timeline figure starts from these sums.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "detmetrics/core/exact.hpp"
#include "detmetrics/geometry/time.hpp"
#include "detmetrics/metrics/metrics.hpp"

namespace detmetrics {

namespace detail {

struct Turn {
    TimeSpan time{};
    Index label = 0;

    auto operator<=>(const Turn&) const = default;
};
using Turns = std::vector<Turn>;

/// Joins the turns of one label that overlap, or lie at most `gap` apart.
inline Turns united(Turns track, double gap = instant) {
    std::ranges::sort(track, {}, [](const Turn& turn) { return std::pair(turn.label, turn.time); });
    Turns result;
    for (const Turn& turn : track) {
        if (result.empty() || result.back().label != turn.label ||
            turn.time.start - result.back().time.end > gap) {
            result.push_back(turn);
        }
        result.back().time.end = std::max(result.back().time.end, turn.time.end);
    }
    return result;
}

inline Turns trimmed(const Turns& track, const TimeSpans& scored) {
    Turns result;
    for (const Turn& turn : track) {
        for_each_part(turn.time, scored,
                      [&](const TimeSpan& part) { result.push_back({part, turn.label}); });
    }
    return result;
}

}  // namespace detail

/// Seconds. Where two birds sing at once, both count.
struct TimeErrors {
    double total = 0;  ///< correct + missed + confusion
    double correct = 0;
    double missed = 0;
    double false_alarm = 0;
    double confusion = 0;

    /// Adds `seconds` in which `right` of the `detected` labels are among the `truths`.
    void add(double seconds, int truths, int detected, int right) {
        const auto weighed = [seconds](int count) {
            return detail::product<double>(seconds, count);
        };
        add({weighed(truths), weighed(right), weighed(std::max(0, truths - detected)),
             weighed(std::max(0, detected - truths)), weighed(std::min(truths, detected) - right)});
    }
    void add(const TimeErrors& other) {
        total += other.total;
        correct += other.correct;
        missed += other.missed;
        false_alarm += other.false_alarm;
        confusion += other.confusion;
    }

    [[nodiscard]] double detected() const { return correct + false_alarm + confusion; }
    [[nodiscard]] Figure rate() const {
        return detail::ratio(missed + false_alarm + confusion, total);
    }
    [[nodiscard]] Figure precision() const { return detail::ratio(correct, detected()); }
    [[nodiscard]] Figure recall() const { return detail::ratio(correct, total); }
};

namespace detail {

struct Overlay {
    struct Label {
        TimeErrors errors;  ///< With every other label out of sight.
        double true_seconds = 0;
        double detected_seconds = 0;
    };
    /// The time shared by a true and a detected label. These differ if a label overlaps itself.
    struct Shared {
        double seconds = 0;
        double paired = 0;     ///< Times the smaller number of turns.
        double all_pairs = 0;  ///< Times the product of the numbers.
    };

    TimeErrors errors;  ///< With the labels taken as they are.
    std::map<Index, Label> labels;
    std::map<std::pair<Index, Index>, Shared> shared;
};

/// The labels that are sounding, each with its number of true and of detected turns.
class Sounding {
public:
    void change(Overlay& overlay, Index label, std::size_t side, int step) {
        auto voice = std::ranges::find(voices_, label, &Voice::label);
        if (voice == voices_.end()) voice = voices_.insert(voice, {label, &overlay.labels[label]});
        voice->turns[side] += step;
        if (voice->turns == std::array{0, 0}) voices_.erase(voice);
    }

    void last(Overlay& overlay, double seconds) const {
        int truths = 0;
        int detected = 0;
        int right = 0;
        for (const Voice& voice : voices_) {
            const auto [own_truths, own_detected] = voice.turns;
            truths += own_truths;
            detected += own_detected;
            right += std::min(own_truths, own_detected);
            voice.sums->errors.add(seconds, own_truths, own_detected,
                                   std::min(own_truths, own_detected));
            if (own_detected > 0) voice.sums->detected_seconds += seconds;
            if (own_truths == 0) continue;
            voice.sums->true_seconds += seconds;
            for (const Voice& other : voices_) {
                if (other.turns[1] == 0) continue;
                Overlay::Shared& shared = overlay.shared[{voice.label, other.label}];
                shared.seconds += seconds;
                shared.paired += product<double>(seconds, std::min(own_truths, other.turns[1]));
                shared.all_pairs += product(seconds * own_truths, 1.0 * other.turns[1]);
            }
        }
        overlay.errors.add(seconds, truths, detected, right);
    }

private:
    struct Voice {
        Index label;
        Overlay::Label* sums;
        std::array<int, 2> turns{};
    };
    std::vector<Voice> voices_;
};

inline Overlay overlay(const Turns& truths, const Turns& detections, const TimeSpans& scored) {
    struct Boundary {
        double time;
        Index label;  ///< `none` for the scored time.
        std::uint8_t side;
        std::int8_t step;
    };
    std::vector<Boundary> boundaries;
    boundaries.reserve(2 * (truths.size() + detections.size() + scored.size()));
    const auto add = [&](const TimeSpan& span, Index label, std::uint8_t side) {
        if (span.end <= span.start) return;
        boundaries.push_back({span.start, label, side, 1});
        boundaries.push_back({span.end, label, side, -1});
    };
    for (const Turn& turn : truths) add(turn.time, turn.label, 0);
    for (const Turn& turn : detections) add(turn.time, turn.label, 1);
    for (const TimeSpan& span : scored) add(span, none, 0);
    std::ranges::sort(boundaries, {}, &Boundary::time);

    Overlay result;
    detail::Sounding sounding;
    int scoring = 0;
    double now = 0;
    for (const Boundary& boundary : boundaries) {
        if (scoring > 0 && boundary.time > now) sounding.last(result, boundary.time - now);
        now = boundary.time;
        if (boundary.label == none) {
            scoring += boundary.step;
        } else {
            sounding.change(result, boundary.label, boundary.side, boundary.step);
        }
    }
    return result;
}

}  // namespace detail

}  // namespace detmetrics
