// Why a model fails, from the matches of its result. docs/diagnosis.md defines each part.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/diagnosis/calibration.hpp"
#include "detmetrics/diagnosis/field_counts.hpp"
#include "detmetrics/diagnosis/lost_ap.hpp"
#include "detmetrics/diagnosis/size_cliff.hpp"
#include "detmetrics/diagnosis/worst.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics {

struct DiagnoseOptions {
    /// Conditions to count by. By default date, hour, plot, site and location, where they are
    /// known.
    std::vector<std::string> count_by{};
    /// An alarm fires above each of these counts. By default, a few that some frame passes.
    std::vector<std::int64_t> alarms{};
    std::int64_t top = 10;  ///< The length of each list of the worst.
};

struct Diagnosis {
    Result result{};
    LostAp errors{};
    Named<Named<LostAp>> strata{};  ///< Laid out as the result's.
    std::optional<Calibration> calibration{};
    std::optional<SizeCliff> size_cliff{};
    Worst worst{};
    Named<Named<FieldCounts>> counts{};  ///< By condition, then by level.
    std::vector<Alarm> alarms{};
};

namespace detail {

inline std::vector<std::string> counting_conditions(const Dataset& data,
                                                    std::vector<std::string> asked) {
    if (!asked.empty()) return asked;
    asked = {"date", "hour", "plot", "site", "location"};
    std::erase_if(asked,
                  [&](const std::string& name) { return !has_condition(data.images, name); });
    return asked;
}

}  // namespace detail

inline Diagnosis diagnose(const Result& result, const DiagnoseOptions& options = {}) {
    if (options.top < 0) throw Error("top must be 0 or more, not ", options.top);
    const detail::Matcher& matcher = result.evaluation->matcher();
    const detail::Matches& matches = result.evaluation->matches();
    const std::vector<detail::Outcome>& outcomes = result.evaluation->outcomes();
    const std::vector<FrameCounts> frames = detail::frame_counts(matcher, matches);

    Diagnosis diagnosis{.result = result};
    for (const std::string& name : detail::counting_conditions(result.data(), options.count_by)) {
        if (diagnosis.counts.find(name) == nullptr)
            diagnosis.counts.emplace_back(name,
                                          detail::field_counts_by(result.data(), frames, name));
    }
    const std::vector<std::int64_t> usual{0, 1, 2, 5, 10, 20};
    for (const std::int64_t over : options.alarms.empty() ? usual : options.alarms) {
        if (over < 0) throw Error("an alarm fires above a count of 0 or more, not ", over);
        const Alarm alarm = detail::alarm_over(matcher, frames, over);
        if (!options.alarms.empty() || alarm.precision || alarm.recall)
            diagnosis.alarms.push_back(alarm);
    }

    const detail::TypedErrors errors(matcher, outcomes);
    const detail::Scope everything;
    diagnosis.errors = detail::Mendings(matcher, errors, detail::every_row(frames.size()),
                                        matcher.ranking().pooled, everything)
                           .lost_ap();
    for (const std::string& by : result.strata.names()) {
        diagnosis.strata.emplace_back(
            by, detail::lost_ap_by_stratum(
                    matcher, errors, detail::Strata(matcher, by, result.settings.size_edges)));
    }
    diagnosis.calibration = detail::calibration_of(matcher, outcomes);
    diagnosis.size_cliff = detail::size_cliff_of(matcher, matches, outcomes);
    diagnosis.worst =
        detail::worst_of(matcher, matches, errors, frames, static_cast<std::size_t>(options.top));
    return diagnosis;
}

}  // namespace detmetrics
