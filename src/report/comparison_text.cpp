// A comparison for people: in a terminal, on a pull request, or in a CI system's list of tests.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "detmetrics/report/comparison.hpp"
#include "report/sections.hpp"
#include "report/text_table.hpp"

namespace detmetrics::report {
namespace {

/// Counts are shown whole, and every other figure to three decimals.
int check_digits(const GateCheck& check) {
    const Statistic* statistic = find_statistic(check.rule.metric);
    if (statistic == nullptr) return check.rule.metric == failed_images_metric ? 0 : 1;
    return statistic->total || statistic->form == Statistic::Form::given ? 0 : 3;
}

std::string change_text(const GateCheck& check) {
    const Figure gap = check.difference();
    return gap ? fmt::format("{:+.{}f}", *gap, check_digits(check)) : "-";
}

std::string change_interval_text(const GateCheck& check) {
    if (!check.interval) return {};
    return fmt::format("{0:+.{2}f} to {1:+.{2}f}", check.interval->low, check.interval->high,
                       check_digits(check));
}

std::string check_remark(const GateCheck& check) {
    if (check.verdict != Verdict::inconclusive || !check.interval || !check.p_value)
        return check.reason;
    if (!check.smallest_drop) return check.reason + ", and these data could show none";
    return concat(check.reason, ", and these data could show ",
                  figure_text(check.smallest_drop, check_digits(check)));
}

Section checks_section(std::string title, std::vector<GateCheck> checks, bool name_models) {
    std::ranges::stable_sort(checks, std::greater{}, &GateCheck::verdict);
    Section section{.title = std::move(title),
                    .rows = {{"verdict", "model", "figure", "class", "stratum", "why", "truths",
                              "baseline", "candidate", "change", "95% interval", "could show"}},
                    .left = 6};
    for (const GateCheck& check : checks) {
        const int digits = check_digits(check);
        const bool unsure = check.verdict == Verdict::inconclusive && check.p_value;
        if (unsure)
            section.note = "Could show: the smallest drop that these data would have failed.";
        section.rows.push_back(
            {std::string(name_of(check.verdict)), name_models ? check.model : "", check.rule.metric,
             check.rule.class_name, check.rule.stratum, check.plain ? "" : check.reason,
             check.rule.recorded() ? "" : concat(check.truths), figure_text(check.baseline, digits),
             figure_text(check.candidate, digits), change_text(check), change_interval_text(check),
             unsure ? figure_text(check.smallest_drop, digits) : ""});
    }
    section.drop_empty_columns();
    return section;
}

Section models_section(const Comparison& comparison) {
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
             model.result.score ? fmt::format("{:g}", *model.result.score) : "", concat(all.found),
             concat(all.tp), concat(all.fp), concat(all.fn), figure_text(all.precision),
             figure_text(all.recall), figure_text(all.f1), ap ? figure_text(ap) : "",
             all.empty_images > 0 ? concat(all.empty_images_clean, " of ", all.empty_images) : "",
             latency ? figure_text(latency, 1) : ""});
    }
    section.drop_empty_columns();
    return section;
}

Section changes_section(const Comparison& comparison) {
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

std::vector<Section> comparison_sections(const Comparison& comparison) {
    const bool several = comparison.models.size() > 2;
    Section checks = checks_section("Checks", comparison.checks, several);
    checks.shorten(40);
    if (!comparison.waived.empty()) {
        checks.note +=
            concat(checks.note.empty() ? "" : " ", "Waived, with under ",
                   comparison.settings.gate.min_truths,
                   " truths and no drop: ", counted(comparison.waived.size(), "check"), '.');
    }
    Section slices = checks_section(
        concat("Significantly worse, of ", counted(comparison.slices_searched, "slice"),
               " searched (for information)"),
        comparison.slices, several);
    slices.shorten(8);
    for (std::size_t i = 1; i < slices.rows.size(); ++i) slices.rows[i][0].clear();
    slices.drop_empty_columns();
    return {models_section(comparison), checks, slices, changes_section(comparison)};
}

std::string verdict_counts(const Comparison& comparison) {
    const auto count = [&](Verdict verdict) {
        return std::ranges::count(comparison.checks, verdict, &GateCheck::verdict);
    };
    return concat(count(Verdict::fail), " failed, ", count(Verdict::inconclusive),
                  " inconclusive, ", count(Verdict::pass), " passed");
}

std::string method_line(const Comparison& comparison) {
    const Resampling& plan = comparison.settings.resampling;
    return concat(plan.resamples, " paired resamples of ",
                  counted(comparison.groups, plan.group_by.empty() ? "image" : "group"),
                  plan.group_by.empty() ? "" : " by ", plan.group_by, ", seed ", plan.seed, '.');
}

std::string check_message(const GateCheck& check) {
    const int digits = check_digits(check);
    const std::string interval =
        check.interval ? concat(" (95% interval ", change_interval_text(check), ')') : "";
    return printable(concat("from ", figure_text(check.baseline, digits), " to ",
                            figure_text(check.candidate, digits), ", a change of ",
                            change_text(check), interval, ": ", check_remark(check)));
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
    return concat(
        printable(method_line(comparison)), '\n', sections_text(comparison_sections(comparison)),
        "\nVerdict: ", name_of(comparison.verdict), " (", verdict_counts(comparison), ").\n");
}

std::string comparison_markdown(const Comparison& comparison) {
    std::string text =
        concat("### Detector gate: ", name_of(comparison.verdict), "\n\n",
               verdict_counts(comparison), ". ", markdown_text(method_line(comparison)), '\n',
               sections_markdown(comparison_sections(comparison)));
    for (const std::string& warning : comparison.warnings)
        text += concat("\nWarning: ", markdown_text(warning), '\n');
    return text;
}

std::string comparison_junit(const Comparison& comparison) {
    pugi::xml_document document;
    pugi::xml_node suites = document.append_child("testsuites");
    std::set<std::string> names;
    for (const ComparedModel& model : std::span(comparison.models).subspan(1)) {
        const std::string suite_name = printable(concat("detmetrics.", model.name));
        pugi::xml_node suite = suites.append_child("testsuite");
        std::map<std::string_view, int> outcomes;
        const auto add = [&](const GateCheck& check, bool strict) {
            if (check.model != model.name) return;
            const std::string title = printable(concat(model.name, ": ", check.title()));
            std::string name = title;
            for (int repeat = 2; !names.insert(name).second; ++repeat)
                name = concat(title, " (", repeat, ')');
            pugi::xml_node test = suite.append_child("testcase");
            test.append_attribute("classname") = suite_name.c_str();
            test.append_attribute("name") = name.c_str();
            const char* outcome = check.verdict == Verdict::fail || strict ? "failure" : "skipped";
            if (check.verdict == Verdict::pass) outcome = "system-out";
            ++outcomes[outcome];
            const std::string message = concat(name_of(check.verdict), ": ", check_message(check));
            pugi::xml_node detail = test.append_child(outcome);
            if (check.verdict != Verdict::pass)
                detail.append_attribute("message") = message.c_str();
            detail.text() = message.c_str();
        };
        for (const GateCheck& check : comparison.checks) add(check, comparison.settings.strict);
        for (const GateCheck& check : comparison.waived) add(check, false);
        suite.append_attribute("name") = suite_name.c_str();
        suite.append_attribute("tests") =
            outcomes["failure"] + outcomes["skipped"] + outcomes["system-out"];
        suite.append_attribute("failures") = outcomes["failure"];
        suite.append_attribute("errors") = 0;
        suite.append_attribute("skipped") = outcomes["skipped"];
    }
    std::ostringstream text;
    document.save(text, "  ");
    return std::move(text).str();
}

}  // namespace detmetrics::report
