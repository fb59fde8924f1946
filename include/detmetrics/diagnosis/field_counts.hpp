// The model as a counter in the field: its counts by day, hour or plot, and an alarm on them.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/metrics/counts.hpp"
#include "detmetrics/metrics/metrics.hpp"
#include "detmetrics/strata/axis.hpp"

namespace detmetrics {

/// One image at the operating point.
struct FrameCounts {
    std::int64_t tp = 0;
    std::int64_t fp = 0;
    std::int64_t fn = 0;
};

namespace detail {

inline std::vector<FrameCounts> frame_counts(const Matcher& matcher, const Matches& matches) {
    const Scope everything;
    ImageCounter counter(matcher, matches, everything);
    std::vector<FrameCounts> frames(matcher.data().images.size());
    for (Index image = 0; image < frames.size(); ++image) {
        const Counts counts =
            counter.count(image, [](Index /*label*/, const Counts& /*counts*/) {});
        frames[image] = {counts.tp, counts.fp, counts.fn};
    }
    return frames;
}

}  // namespace detail

/// With no frames, the counts are unknown: nobody looked.
struct FieldCounts {
    std::int64_t frames = 0;
    std::int64_t failed_frames = 0;  ///< Of those, the ones on which inference failed.
    std::int64_t truths = 0;
    std::int64_t detections = 0;
};

namespace detail {

/// The day that "2026-05-10" names.
inline std::optional<std::chrono::sys_days> day_named(std::string_view text) {
    if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
    const auto part = [&](std::size_t at, std::size_t digits) {
        return to_number<unsigned>(text.substr(at, digits)).value_or(0);
    };
    const auto date = std::chrono::year(static_cast<int>(part(0, 4))) /
                      std::chrono::month(part(5, 2)) / std::chrono::day(part(8, 2));
    return date.ok() && part(0, 4) >= 1000 ? std::optional(std::chrono::sys_days(date))
                                           : std::nullopt;
}

/// The dates or the hours that lie between two, for a gap of up to a year.
inline std::vector<std::string> levels_between(std::string_view condition, std::string_view first,
                                               std::string_view last) {
    std::vector<std::string> levels;
    if (condition == "hour") {
        const auto from = to_number<int>(first);
        const auto to = to_number<int>(last);
        if (!from || !to || *from < 0 || *to > 23) return levels;
        for (int hour = *from + 1; hour < *to; ++hour)
            levels.push_back(concat(first.size() == 2 && hour < 10 ? "0" : "", hour));
    } else if (condition == "date") {
        const auto from = day_named(first);
        const auto to = day_named(last);
        if (!from || !to || (*to - *from).count() > 366) return levels;
        const auto two_digits = [](unsigned number) {
            return concat(number < 10 ? "-0" : "-", number);
        };
        for (auto day = *from + std::chrono::days(1); day < *to; day += std::chrono::days(1)) {
            const std::chrono::year_month_day date(day);
            levels.push_back(concat(int{date.year()}, two_digits(unsigned{date.month()}),
                                    two_digits(unsigned{date.day()})));
        }
    }
    return levels;
}

/// The counts at each level of a condition, with the dates and hours that have no frames among
/// them.
inline Named<FieldCounts> field_counts_by(const Dataset& data, std::span<const FrameCounts> frames,
                                          std::string_view condition) {
    const Axis axis = condition_axis(data.images, condition, "condition to count by");
    std::vector<FieldCounts> sums(axis.levels.size());
    for (Index image = 0; image < frames.size(); ++image) {
        FieldCounts& sum = sums[axis.level_of_image(image)];
        ++sum.frames;
        if (data.images.state[image] == ImageState::failed) ++sum.failed_frames;
        sum.truths += frames[image].tp + frames[image].fn;
        sum.detections += frames[image].tp + frames[image].fp;
    }
    Named<FieldCounts> result;
    for (std::size_t i = 0; i < sums.size(); ++i) {
        result.emplace_back(axis.levels[i], sums[i]);
        if (i + 1 == sums.size()) break;
        for (const std::string& gap : levels_between(condition, axis.levels[i], axis.levels[i + 1]))
            result.emplace_back(gap, FieldCounts());
    }
    return result;
}

}  // namespace detail

/// An alarm that fires on each frame with more than `over` detections.
struct Alarm {
    std::int64_t over = 0;
    std::int64_t tp = 0;  ///< Frames, not animals.
    std::int64_t fp = 0;
    std::int64_t fn = 0;
    Figure precision{};
    Figure recall{};
    Figure false_alarms_per_day{};  ///< Over the dates that have frames, all cameras together.
};

namespace detail {

/// Frames with a crowd or an ignored region have no true count, so they are left out.
inline Alarm alarm_over(const Matcher& matcher, std::span<const FrameCounts> frames,
                        std::int64_t over) {
    const Factors& conditions = matcher.data().images.conditions;
    const auto dates = conditions.find("date");
    Alarm alarm{.over = over};
    std::set<Index> days;
    std::int64_t dated_false_alarms = 0;
    for (Index image = 0; image < frames.size(); ++image) {
        const auto& [tp, fp, fn] = frames[image];
        const auto is_region = [&](Index truth) {
            return matcher.treatment(truth) == Treatment::region;
        };
        if (std::ranges::any_of(matcher.truths_on(image), is_region)) continue;
        const bool due = tp + fn > over;
        const bool fired = tp + fp > over;
        if (fired) ++(due ? alarm.tp : alarm.fp);
        if (due && !fired) ++alarm.fn;
        const Index day = dates == conditions.end() ? none : dates->second.codes[image];
        if (day == none) continue;
        days.insert(day);
        if (fired && !due) ++dated_false_alarms;
    }
    alarm.precision = ratio(alarm.tp, alarm.tp + alarm.fp);
    alarm.recall = ratio(alarm.tp, alarm.tp + alarm.fn);
    alarm.false_alarms_per_day = ratio(dated_false_alarms, days.size());
    return alarm;
}

}  // namespace detail

}  // namespace detmetrics
