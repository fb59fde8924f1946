#include "detmetrics/report/decisions.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bindings.hpp"

namespace detmetrics::python {

void bind_decisions(py::module_& parent) {
    py::module_ module = parent.def_submodule("decisions");

    py::class_<Checklist>(module, "Checklist")
        .def("to_text", text_without_gil(&report::checklist_text))
        .def("to_json", text_without_gil(&report::checklist_json))
        .def("to_csv", text_without_gil(&report::checklist_csv));
    module.def(
        "sample",
        [](const io::Source& detections, std::int64_t count, const std::optional<std::string>& unit,
           std::uint64_t seed, const Options& options, const io::InputOptions& inputs) {
            SamplePlan plan{.count = count, .seed = seed};
            if (unit) plan.unit = parse_enum<SampleUnit>("unit", *unit, names_of<SampleUnit>);
            return io::draw_sample(detections, plan, options, inputs);
        },
        "detections"_a, "count"_a, "unit"_a, "seed"_a, "options"_a, "inputs"_a, WithoutGil());

    py::class_<Thresholds>(module, "Thresholds")
        .def("to_text", text_without_gil(&report::thresholds_text))
        .def("to_json", text_without_gil(&report::thresholds_json))
        .def("to_csv", text_without_gil(&report::thresholds_csv))
        .def("scores",
             [](const Thresholds& self) {
                 Named<double> scores;
                 for (const auto& [name, own] : self.classes)
                     scores.emplace_back(name, self.score(own));
                 return scores;
             })
        .def(
            "probability",
            [](const Thresholds& self, std::string_view name, double score) {
                return self.probability(self.classes.at(name), score);
            },
            "name"_a, "score"_a);
    module.def(
        "thresholds",
        [](const io::Source& judged, double probability, Figure precision, double confidence,
           const io::InputOptions& inputs, const std::string& group_by) {
            const ThresholdGoals goals{probability, precision, confidence};
            return thresholds(io::read_judgements(judged, inputs.columns, group_by), goals);
        },
        "judged"_a, "probability"_a, "precision"_a, "confidence"_a, "inputs"_a, "group_by"_a,
        WithoutGil());

    py::class_<Totals>(module, "Totals")
        .def("to_text", text_without_gil(&report::totals_text))
        .def("to_json", text_without_gil(&report::totals_json));
    module.def(
        "estimate",
        [](const io::Source& truth, const io::Source& detections, const Options& options,
           const io::InputOptions& inputs, const std::optional<io::Source>& sample) {
            return io::estimate(truth, detections, options, inputs, sample.value_or(io::Source()));
        },
        "truth"_a, "detections"_a, "options"_a, "inputs"_a, "sample"_a, WithoutGil());
}

}  // namespace detmetrics::python
