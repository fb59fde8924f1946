// A comparison on a pull request, or in a CI system's list of tests.
#include <map>
#include <pugixml.hpp>
#include <set>
#include <span>
#include <sstream>

#include "detmetrics/report/comparison.hpp"
#include "internal.hpp"

namespace detmetrics::report {
namespace {

std::string check_remark(const GateCheck& check) {
    if (check.verdict != Verdict::inconclusive || !check.interval || !check.p_value)
        return check.reason;
    if (!check.smallest_drop) return check.reason + ", and these data could show none";
    return concat(check.reason, ", and these data could show ",
                  figure_text(check.smallest_drop, check_digits(check)));
}

std::string fold(std::string_view summary, std::string_view body) {
    return concat("\n<details><summary>", summary, "</summary>\n", body, "\n</details>\n");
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

std::string comparison_markdown(const Comparison& comparison) {
    constexpr std::size_t most_folded = 200;  // GitHub takes 65,536 characters in a comment.
    const bool several = comparison.models.size() > 2;
    const Selection selection = select_checks(comparison, 15);
    std::string text =
        concat("### Detector gate: ", headline(comparison, markdown_text), '\n',
               sections_markdown({checks_section("", selection.shown, several)}),
               other_strata(selection.folded, several, markdown_text), '\n',
               folded_count(selection), markdown_text(method_line(comparison)), '\n');
    if (!comparison.warnings.empty()) {
        std::string warnings;
        for (const std::string& warning : comparison.warnings)
            warnings += concat("\nWarning: ", markdown_text(warning), '\n');
        text += fold(counted(comparison.warnings.size(), "warning"), warnings);
    }
    if (!selection.folded.empty()) {
        Section rest = checks_section("", selection.folded, several);
        rest.shorten(most_folded);
        text += fold(counted(selection.folded.size(), "more check"), sections_markdown({rest}));
    }
    return text + fold("The models, and where they differ",
                       sections_markdown(detail_sections(comparison)));
}

std::string comparison_junit(const Comparison& comparison) {
    pugi::xml_document document;
    pugi::xml_node suites = document.append_child("testsuites");
    std::set<std::string> names;
    for (const ComparedModel& model : std::span(comparison.models).subspan(1)) {
        const std::string suite_name = printable(concat("detmetrics.", model.name));
        pugi::xml_node suite = suites.append_child("testsuite");
        std::map<std::string_view, int> outcomes;
        const auto add = [&](const GateCheck& check) {
            if (check.model != model.name) return;
            const std::string title = printable(concat(model.name, ": ", check.title()));
            std::string name = title;
            for (int repeat = 2; !names.insert(name).second; ++repeat)
                name = concat(title, " (", repeat, ')');
            pugi::xml_node test = suite.append_child("testcase");
            test.append_attribute("classname") = suite_name.c_str();
            test.append_attribute("name") = name.c_str();
            const bool strict = comparison.settings.strict && !check.waived;
            const char* outcome = check.verdict == Verdict::fail || strict ? "failure" : "skipped";
            if (check.verdict == Verdict::pass) outcome = "system-out";
            ++outcomes[outcome];
            const std::string message = concat(outcome_of(check), ": ", check_message(check));
            pugi::xml_node detail = test.append_child(outcome);
            if (check.verdict != Verdict::pass)
                detail.append_attribute("message") = message.c_str();
            detail.text() = message.c_str();
        };
        for (const GateCheck& check : comparison.checks) add(check);
        for (const GateCheck& check : comparison.waived) add(check);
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
