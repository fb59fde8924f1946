// Looks for the classes, sizes and conditions that got worst. It is a family of tests of its own,
// so however wide it is, it takes no power from the checks.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/gate/checks.hpp"

namespace detmetrics::detail {

/// Every class, size and condition, alone and crossed.
inline std::vector<GateRule> search_rules(const Result& baseline, const std::string& group_by,
                                          double margin) {
    constexpr Index most_levels = 50;  // A condition with more is a name or a time.
    const Dataset& data = baseline.data();
    std::vector<std::string> strata{""};
    for (const auto& [name, factor] : data.images.conditions) {
        const bool nameable = name.find_first_of(":=") == not_found && trimmed(name) == name &&
                              !name.empty() && name != "size" && name != "crowding";
        const Index levels = factor.levels.size();
        if (nameable && !spelt_alike(name, group_by) && levels > 1 && levels <= most_levels)
            strata.push_back(name);
    }
    if (!data.truths.points && (data.in_pixels || baseline.settings.size_edges.percent)) {
        for (const std::string& condition : std::vector(strata))
            strata.push_back(condition.empty() ? "size" : condition + ":size");
    }
    const auto& labels = data.truths.label;
    const bool one_class = std::ranges::adjacent_find(labels, std::not_equal_to{}) == labels.end();
    std::vector<GateRule> rules;
    for (const std::string& stratum : strata) {
        if (!stratum.empty()) rules.push_back({.stratum = stratum, .margin = margin});
        if (one_class) continue;
        rules.push_back(
            {.class_name = std::string(each_one), .stratum = stratum, .margin = margin});
    }
    return rules;
}

/// Whether a slice is one level of one axis. Those are few and say the most.
inline bool is_plain_stratum(const GateRule& slice) {
    return slice.class_name.empty() && slice.by().find(':') == not_found;
}

struct Search {
    std::vector<MeasuredCheck> slices{};  ///< Those that may be significantly worse.
    std::size_t tried = 0;
    std::map<std::string, double> levels{};  ///< How many plain strata it tried, on each axis.

    /// How many times over a slice's p-value counts. The plain strata get half the chance of a
    /// false finding, in equal shares for each axis.
    [[nodiscard]] double tests_for(const GateRule& slice) const {
        if (!is_plain_stratum(slice))
            return static_cast<double>(levels.empty() ? tried : 2 * tried);
        return 2 * static_cast<double>(levels.size()) * levels.at(slice.by());
    }
};

/// A slice that has too few truths for its drop is only counted, which spares most of the work.
inline void search_candidate(Search& search, const std::string& model,
                             std::span<const PlacedModel> models, const Sampling& sampling,
                             double margin) {
    const auto measure = [&](Index /*rule*/, Stratum& stratum, const ClassChoice& name,
                             MeasuredCheck& slice) {
        ++search.tried;
        if (is_plain_stratum(slice)) ++search.levels[slice.by()];
        if (!slice.paired || !slice.drops_past(margin)) return;
        PairedDifference& paired = *slice.paired;
        if (normal_tail(paired.drop() / paired.deviation()) * search.tests_for(slice) >
            interval_tail)
            return;
        measure_spread(paired, paired_terms(stratum, name, *paired.statistic), sampling,
                       stratum.within_group);
        slice.model = model;
        search.slices.push_back(std::move(slice));
    };
    for_each_check(models, sampling, search_rules(models[0].result, sampling.group_by, margin),
                   measure);
}

/// The slices that are significantly worse, the surest first.
inline std::vector<GateCheck> findings_of(Search search) {
    std::vector<GateCheck> findings;
    for (MeasuredCheck& slice : search.slices) {
        const double tests = search.tests_for(slice);
        if (slice.paired->p_value() * tests > interval_tail) continue;
        judge(slice, tests);
        findings.push_back(slice);
    }
    std::ranges::stable_sort(findings, {}, [](const GateCheck& slice) { return *slice.p_value; });
    return findings;
}

}  // namespace detmetrics::detail
