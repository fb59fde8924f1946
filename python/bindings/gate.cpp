#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "detmetrics/io/baseline.hpp"
#include "detmetrics/io/compare.hpp"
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
        .def("validate", &Gate::validate);

    py::class_<Resampling>(module, "Resampling")
        .def(py::init([](std::string group_by, std::int64_t resamples, std::uint64_t seed) {
                 Resampling plan{std::move(group_by), resamples, seed};
                 plan.validate();
                 return plan;
             }),
             "group_by"_a, "resamples"_a, "seed"_a);
    py::class_<CompareOptions>(module, "Settings")
        .def(py::init<Gate, Resampling, bool, bool>(), "gate"_a, "resampling"_a, "strict"_a,
             "search"_a);
}

}  // namespace

void bind_gate(py::module_& parent) {
    py::module_ module = parent.def_submodule("gate");
    bind_gate_options(module);

    py::class_<Comparison>(module, "Comparison")
        .def_property_readonly("verdict",
                               [](const Comparison& self) { return name_of(self.verdict); })
        .def_property_readonly("results",
                               [](const Comparison& self) {
                                   Named<Result> results;
                                   for (const ComparedModel& model : self.models)
                                       results.emplace_back(model.name, model.result);
                                   return results;
                               })
        .def_property_readonly("exit_code", &Comparison::exit_code)
        .def_property_readonly("warnings",
                               [](const Comparison& self) { return to_strs(self.warnings); })
        .def("to_text", text_without_gil(&report::comparison_text))
        .def("to_json", text_without_gil(&report::comparison_json))
        .def("to_csv", text_without_gil(&report::comparison_csv))
        .def("to_markdown", text_without_gil(&report::comparison_markdown))
        .def("to_junit", text_without_gil(&report::comparison_junit))
        .def("changes_csv", text_without_gil(&report::changes_csv));
    using Names = std::vector<std::string>;
    module.def(
        "compare",
        py::overload_cast<const std::vector<Result>&, const CompareOptions&, Names>(&io::compare),
        "results"_a, "settings"_a, "names"_a, WithoutGil());
    module.def(
        "compare_files",
        py::overload_cast<const io::Source&, const std::vector<io::Source>&, const CompareOptions&,
                          const Options&, const io::InputOptions&, Names>(&io::compare),
        "truth"_a, "models"_a, "settings"_a, "options"_a, "inputs"_a, "names"_a, WithoutGil());

    const py::class_<Intervals> opaque(module, "Intervals");
    module.def("intervals", &intervals, "result"_a, "resampling"_a, WithoutGil());
    module.def("intervals_text", text_without_gil(&report::intervals_text), "result"_a,
               "intervals"_a);
    module.def("intervals_json", text_without_gil(&report::intervals_json), "result"_a,
               "intervals"_a);

    module.def("to_baseline", text_without_gil(&io::to_baseline), "result"_a);
}

}  // namespace detmetrics::python
