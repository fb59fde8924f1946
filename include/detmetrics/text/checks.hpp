// How a comparison and its checks are put into words.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/gate/comparison.hpp"
#include "detmetrics/gate/search.hpp"
#include "detmetrics/text/table.hpp"

namespace detmetrics::detail {

/// Counts are shown whole, and every other figure to three decimals.
inline int check_digits(const GateCheck& check) {
    const Statistic* statistic = find_statistic(check.metric);
    if (statistic == nullptr) return check.metric == failed_images_metric ? 0 : 1;
    return statistic->total || statistic->form == Statistic::Form::given ? 0 : 3;
}

using Quoted = std::string (*)(std::string_view);

inline bool is_overall(const GateCheck& check) {
    return check.class_name.empty() && check.stratum.empty();
}

/// "AP" for "ap", and so for the other abbreviations.
inline std::string figure_name(std::string metric) {
    if (metric == "ap_at_threshold") return "AP";
    const bool abbreviated = metric.size() <= 3 || metric.starts_with("ap");
    for (char& c : metric) {
        if (abbreviated && c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
    }
    return metric;
}

/// "truck -0.51". The figure is named unless it is the `usual` one.
inline std::string part_text(const GateCheck& check, std::string_view usual, Quoted quoted) {
    std::string text;
    for (const std::string& word : {check.class_name, check.stratum,
                                    check.metric == usual ? "" : figure_name(check.metric)}) {
        if (!word.empty()) text += quoted(word) + ' ';
    }
    if (!check.difference || (check.hard() && !check.drops_past(0.005)))
        return text + quoted(check.reason);
    return text + signed_text(*check.difference, std::min(check_digits(check), 2));
}

/// The worst few of `causes`. The worst level of each axis is among them, however many classes fell
/// further, since a stratum says why they did.
inline std::string parts_text(std::span<const GateCheck> causes, std::string_view usual,
                              Quoted quoted) {
    constexpr std::size_t most = 3;
    std::set<std::string> axes;
    std::set<std::pair<std::string, std::string>> parts;
    std::vector<std::string> texts;
    std::size_t leading = 0;
    for (const GateCheck& check : causes) {
        if (is_overall(check) || !parts.emplace(check.class_name, check.stratum).second) continue;
        const bool leads = check.class_name.empty() && axes.insert(check.by()).second;
        texts.insert(leads ? texts.begin() + static_cast<std::ptrdiff_t>(leading++) : texts.end(),
                     part_text(check, usual, quoted));
    }
    return texts.empty() ? "" : examples(texts, std::max(most, leading));
}

/// The plain stratum that the search found worst, if it fell clearly further than the whole did.
inline const GateCheck* worst_slice(const Comparison& comparison, const std::string& model,
                                    double overall_drop) {
    const GateCheck* worst = nullptr;
    double most = 1.25 * overall_drop;
    for (const GateCheck& slice : comparison.slices) {
        if (slice.model != model || !is_plain_stratum(slice) || *slice.drop <= most) continue;
        most = *slice.drop;
        worst = &slice;
    }
    return worst;
}

inline std::string change_text(const GateCheck& check) {
    return check.difference ? signed_text(*check.difference, check_digits(check)) : "-";
}

inline std::string change_interval_text(const GateCheck& check) {
    if (!check.interval) return {};
    return concat(signed_text(check.interval->low, check_digits(check)), " to ",
                  signed_text(check.interval->high, check_digits(check)));
}

/// Its verdict, or "waived".
inline std::string_view outcome_of(const GateCheck& check) {
    return check.waived ? "waived" : name_of(check.verdict);
}

/// Those that fail by size of drop, then those that hold up a pass, then the rest as they came.
inline std::vector<GateCheck> worst_first(std::vector<GateCheck> checks) {
    std::ranges::stable_sort(checks, std::greater{}, [](const GateCheck& check) {
        if (check.waived || check.verdict == Verdict::pass) return std::pair(Verdict::pass, 0.0);
        // A count or a time drops by a share of itself.
        const double size = std::max(
            {std::abs(check.baseline.value_or(0)), std::abs(check.candidate.value_or(0)), 1.0});
        return std::pair(check.verdict, check.drop.value_or(HUGE_VAL) / size);
    });
    return checks;
}

/// The verdict and its cause. Every name that a user gave goes through `quoted`.
inline std::string headline(const Comparison& comparison, Quoted quoted) {
    const auto candidates = std::span(comparison.models).subspan(1);
    const std::string& model =
        std::ranges::max_element(candidates, {}, &ComparedModel::verdict)->name;
    std::vector<std::string> clauses;
    std::vector<GateCheck> causes;
    std::string usual;
    double overall_drop = 0;
    for (const GateCheck& check : comparison.checks) {
        if (check.model != model) continue;
        const bool cause =
            !check.waived && check.verdict == comparison.verdict && check.verdict != Verdict::pass;
        if (cause) causes.push_back(check);
        if (!is_overall(check) || (!cause && !usual.empty())) continue;
        if (usual.empty() && check.interval) {
            usual = check.metric;
            overall_drop = *check.drop;
        }
        std::string& clause =
            clauses.emplace_back(concat(quoted(figure_name(check.metric)), ' ',
                                        figure_text(check.baseline, check_digits(check)), " to ",
                                        figure_text(check.candidate, check_digits(check))));
        const bool significant = check.verdict == Verdict::fail && check.p_value && !check.hard();
        if (cause && !significant) clause += concat(" (", quoted(check.reason), ')');
    }
    if (std::string parts = parts_text(worst_first(causes), usual, quoted); !parts.empty())
        clauses.push_back(std::move(parts));
    const GateCheck* slice = worst_slice(comparison, model, overall_drop);
    if (slice != nullptr && std::ranges::find(causes, slice->by(), &GateRule::by) == causes.end())
        clauses.push_back(concat("worst at ", part_text(*slice, usual, quoted)));

    std::string text = concat(name_of(comparison.verdict), ": ");
    if (candidates.size() > 1) text += concat(quoted(model), ", ");
    for (const std::string& clause : clauses)
        text += concat(&clause == clauses.data() ? "" : "; ", clause);
    return clauses.empty() ? text + "no check shows a drop that matters" : text;
}

}  // namespace detmetrics::detail
