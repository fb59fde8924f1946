#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "detmetrics/compare.hpp"
#include "detmetrics/io/baseline.hpp"
#include "detmetrics/report/comparison.hpp"

namespace detmetrics::python {
namespace {

void bind_gate_options(py::module_& module) {
    py::class_<GateRule>(module, "Rule")
        .def(py::init())
        .def("set", &GateRule::set, "key"_a, "value"_a);

    py::class_<Gate>(module, "Gate")
        .def(py::init())
        .def("set", &Gate::set, "key"_a, "value"_a)
        .def("set_score", &Gate::set_score, "model"_a, "score"_a)
        .def(
            "add", [](Gate& self, const GateRule& rule) { self.rules.push_back(rule); }, "rule"_a)
        .def("validate", &Gate::validate)
        .def("scores_of", &frozen_scores, "names"_a);

    py::class_<Resampling>(module, "Resampling")
        .def(py::init([](std::string group_by, std::int64_t resamples, std::uint64_t seed) {
                 Resampling plan{std::move(group_by), resamples, seed};
                 plan.validate();
                 return plan;
             }),
             "group_by"_a, "resamples"_a, "seed"_a);
}

Comparison compare_named(const std::vector<std::pair<std::string, Result>>& results,
                         const Gate& gate, const Resampling& resampling, bool strict, bool search) {
    std::vector<ComparedModel> models;
    models.reserve(results.size());
    for (const auto& [name, result] : results) models.push_back({name, result});
    return compare(std::move(models), {gate, resampling, strict, search});
}

}  // namespace

void bind_gate(py::module_& parent) {
    py::module_ module = parent.def_submodule("gate");
    bind_gate_options(module);

    py::class_<Comparison>(module, "Comparison")
        .def_property_readonly("verdict",
                               [](const Comparison& self) { return name_of(self.verdict); })
        .def_property_readonly("exit_code", &Comparison::exit_code)
        .def_property_readonly("warnings",
                               [](const Comparison& self) { return to_strs(self.warnings); })
        .def("to_text", text_without_gil(&report::comparison_text))
        .def("to_json", text_without_gil(&report::comparison_json))
        .def("to_csv", text_without_gil(&report::comparison_csv))
        .def("to_markdown", text_without_gil(&report::comparison_markdown))
        .def("to_junit", text_without_gil(&report::comparison_junit))
        .def("changes_csv", text_without_gil(&report::changes_csv));
    module.def("compare", &compare_named, "results"_a, "gate"_a, "resampling"_a, "strict"_a,
               "search"_a, WithoutGil());

    const py::class_<Intervals> opaque(module, "Intervals");
    module.def("intervals", &intervals, "result"_a, "resampling"_a, WithoutGil());
    module.def("intervals_text", text_without_gil(&report::intervals_text), "result"_a,
               "intervals"_a);
    module.def("intervals_json", text_without_gil(&report::intervals_json), "result"_a,
               "intervals"_a);

    module.def("to_baseline", text_without_gil(&io::to_baseline), "result"_a);
    module.def("is_baseline", &io::is_baseline, "path"_a);
    module.def("read_baseline", &io::read_baseline, "path"_a, "candidate"_a, "options"_a,
               "frozen"_a, WithoutGil());
}

}  // namespace detmetrics::python
