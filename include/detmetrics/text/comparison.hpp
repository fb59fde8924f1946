// A comparison for a terminal, and the tables that its Markdown shares.
#pragma once

#include <algorithm>
#include <map>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/text/checks.hpp"
#include "detmetrics/text/sections.hpp"

namespace detmetrics::detail {

inline Section checks_section(std::string title, std::span<const GateCheck> checks,
                              bool name_models) {
    Section section{.title = std::move(title),
                    .rows = {{"verdict", "model", "figure", "class", "stratum", "why", "truths",
                              "baseline", "candidate", "change", "95% interval", "could show"}},
                    .left = 6};
    for (const GateCheck& check : checks) {
        const int digits = check_digits(check);
        const bool unsure = check.verdict == Verdict::inconclusive && !check.waived;
        section.rows.push_back(
            {std::string(outcome_of(check)), name_models ? check.model : "", check.metric,
             check.class_name, check.stratum, check.verdict == Verdict::pass ? "" : check.reason,
             check.recorded() ? "" : concat(check.truths), figure_text(check.baseline, digits),
             figure_text(check.candidate, digits), change_text(check), change_interval_text(check),
             unsure && check.smallest_drop ? figure_text(check.smallest_drop, digits) : ""});
    }
    section.drop_empty_columns();
    return section;
}

inline std::vector<GateCheck> all_checks(const Comparison& comparison) {
    std::vector<GateCheck> checks = comparison.checks;
    checks.insert(checks.end(), comparison.waived.begin(), comparison.waived.end());
    return checks;
}

/// The checks, split into those that a reader must see and the rest.
struct Selection {
    std::vector<GateCheck> shown{};
    std::vector<GateCheck> folded{};
};

inline bool is_asked_stratum(const GateCheck& check) {
    return check.class_name.empty() && !check.stratum.empty();
}

/// Shows up to `most` rows: what holds up a pass, the overall figures, and the strata. If they do
/// not all fit, each kind gets its turn, so that eighty failed classes cannot push out a stratum.
inline Selection select_checks(const Comparison& comparison, std::size_t most) {
    std::vector<GateCheck> checks = worst_first(all_checks(comparison));
    std::map<std::string, Index> taken;
    std::vector<std::pair<Index, Index>> turns;
    for (Index i = 0; i < checks.size(); ++i) {
        const GateCheck& check = checks[i];
        const bool matters = check.verdict != Verdict::pass && !check.waived;
        if (!matters && check.guard && !check.class_name.empty()) continue;
        const std::string kind = check.guard ? "guards" : "named";
        turns.emplace_back(taken[is_asked_stratum(check) ? check.by() + '=' : kind]++, i);
    }
    std::ranges::sort(turns);
    std::vector<bool> shown(checks.size());
    for (std::size_t turn = 0; turn < std::min(most, turns.size()); ++turn)
        shown[turns[turn].second] = true;
    Selection selection;
    for (Index i = 0; i < checks.size(); ++i)
        (shown[i] ? selection.shown : selection.folded).push_back(std::move(checks[i]));
    return selection;
}

/// The strata that got no row, in one line.
inline std::string other_strata(std::span<const GateCheck> folded, bool name_models,
                                std::string (*quoted)(std::string_view)) {
    std::vector<std::string> strata;
    for (const GateCheck& check : folded) {
        if (!is_asked_stratum(check)) continue;
        strata.push_back(concat(name_models ? quoted(check.model) + ' ' : "", quoted(check.stratum),
                                ' ', quoted(check.metric), ' ', change_text(check),
                                check.verdict == Verdict::fail ? " (fail)" : ""));
    }
    return strata.empty() ? "" : concat("\nOther strata: ", examples(strata, 60), ".\n");
}

/// "2 failed, 1 inconclusive, 40 passed", and any that are waived.
inline std::string verdict_counts(std::span<const GateCheck> checks, bool with_zeros) {
    std::vector<std::string> counts;
    for (const auto& [outcome, word] :
         {std::pair("fail", "failed"), std::pair("inconclusive", "inconclusive"),
          std::pair("pass", "passed"), std::pair("waived", "waived")}) {
        const auto count = std::ranges::count(checks, std::string_view(outcome), outcome_of);
        if (count > 0 || (with_zeros && counts.size() < 3))
            counts.push_back(concat(count, ' ', word));
    }
    return examples(counts);
}

inline std::string folded_count(const Selection& selection) {
    if (selection.folded.empty()) return {};
    return concat("Not shown: ", verdict_counts(selection.folded, false), ". ");
}

inline Section models_section(const Comparison& comparison) {
    Section section{.title = "Models",
                    .rows = {{"model", "verdict", "score", "found", "tp", "fp", "fn", "precision",
                              "recall", "F1", "AP", "empty kept", "ms"}},
                    .left = 2};
    const bool has_ap = comparison.models[0].result.overall.ap.has_value();
    for (const ComparedModel& model : comparison.models) {
        const Metrics& all = model.result.overall;
        const Figure ap = has_ap ? all.ap : all.ap_at_threshold;
        const Figure latency = model.latency_ms();
        section.rows.push_back(
            {model.name,
             std::string(&model == comparison.models.data() ? "baseline" : name_of(model.verdict)),
             model.result.score ? brief(*model.result.score) : "", concat(all.found),
             concat(all.tp), concat(all.fp), concat(all.fn), figure_text(all.precision),
             figure_text(all.recall), figure_text(all.f1), ap ? figure_text(ap) : "",
             all.empty_images > 0 ? concat(all.empty_images_clean, " of ", all.empty_images) : "",
             latency ? figure_text(latency, 1) : ""});
    }
    section.drop_empty_columns();
    return section;
}

inline Section changes_section(const Comparison& comparison) {
    Section section{.title = "Changes from the baseline",
                    .rows = {{"model", "most on", "newly missed", "newly found", "new false alarms",
                              "false alarms gone"}},
                    .left = 2};
    for (const ComparedModel& model : std::span(comparison.models).subspan(1)) {
        const Changes& changes = model.changes;
        section.rows.push_back({model.name, "(all images)", concat(changes.newly_missed),
                                concat(changes.newly_found), concat(changes.new_false_alarms),
                                concat(changes.gone_false_alarms)});
        for (const ImageChanges& image :
             std::span(changes.images).first(std::min<std::size_t>(changes.images.size(), 3))) {
            section.rows.push_back({"", model.result.data().images.name(image.image),
                                    concat(image.missed.size()), "",
                                    concat(image.false_alarms.size()), ""});
        }
    }
    return section;
}

/// What backs up the checks.
inline std::vector<Section> detail_sections(const Comparison& comparison) {
    Section slices = checks_section(
        concat("Significantly worse, of ", counted(comparison.slices_searched, "slice"),
               " searched (for information)"),
        comparison.slices, comparison.models.size() > 2);
    slices.shorten(8);
    for (std::size_t i = 1; i < slices.rows.size(); ++i) {
        for (const std::size_t column : {std::size_t{0}, slices.left - 1})
            slices.rows[i][column].clear();
    }
    slices.drop_empty_columns();
    return {models_section(comparison), slices, changes_section(comparison)};
}

inline std::string method_line(const Comparison& comparison) {
    const Resampling& plan = comparison.settings.resampling;
    return concat(plan.resamples, " paired resamples of ", comparison.resampled, ", seed ",
                  plan.seed, '.');
}

inline std::string comparison_text(const Comparison& comparison) {
    const bool several = comparison.models.size() > 2;
    const Selection selection = select_checks(comparison, 30);
    return concat(headline(comparison, printable), '\n',
                  sections_text({checks_section("", selection.shown, several)}),
                  other_strata(selection.folded, several, printable), '\n', folded_count(selection),
                  printable(method_line(comparison)), '\n',
                  sections_text(detail_sections(comparison)),
                  "\nVerdict: ", name_of(comparison.verdict), " (",
                  verdict_counts(all_checks(comparison), true), ").\n");
}

}  // namespace detmetrics::detail

namespace detmetrics {

inline std::ostream& operator<<(std::ostream& out, const Comparison& comparison) {
    return out << detail::comparison_text(comparison);
}

}  // namespace detmetrics
