#include "bindings.hpp"
#include "detmetrics/report/audit.hpp"
#include "detmetrics/report/convert.hpp"

namespace detmetrics::python {

void bind_labels(py::module_& parent) {
    py::module_ module = parent.def_submodule("labels");
    using Path = std::filesystem::path;

    module.attr("TARGETS") = py::tuple(py::cast(report::target_names));
    py::class_<report::Conversion>(module, "Conversion",
                                   "What `convert` wrote, and what the format could not hold.")
        .def_readonly("summary", &report::Conversion::summary)
        .def_property_readonly("losses",
                               [](const report::Conversion& self) { return to_strs(self.losses); });
    module.def(
        "convert",
        [](const Path& input, const Path& output, std::string_view target,
           const io::InputOptions& inputs, unsigned threads) {
            return report::convert(report::read_either(input, inputs, threads), output, target);
        },
        "input"_a, "output"_a, "target"_a, "inputs"_a, "threads"_a, WithoutGil());

    py::class_<Audit>(module, "Audit")
        .def("to_text", text_without_gil(&report::audit_text))
        .def("to_json", text_without_gil(&report::audit_json));
    module.def(
        "check",
        [](const Path& truth, const std::optional<Path>& detections,
           const std::optional<Path>& split, const Options& options, const io::InputOptions& inputs,
           const std::vector<double>& scales, const std::vector<double>& ratios,
           std::optional<double> side, std::int64_t rare, const std::string& group_by) {
            return report::check_files(truth, detections.value_or(Path()), split.value_or(Path()),
                                       options, inputs, {{scales, ratios, side}, rare, group_by});
        },
        "truth"_a, "detections"_a, "split"_a, "options"_a, "inputs"_a, "scales"_a, "ratios"_a,
        "side"_a, "rare"_a, "group_by"_a, WithoutGil());
}

}  // namespace detmetrics::python
