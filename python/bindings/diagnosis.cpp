#include "detmetrics/report/diagnosis.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bindings.hpp"

namespace detmetrics::python {

void bind_diagnosis(py::module_& parent) {
    py::module_ module = parent.def_submodule("diagnosis");
    py::class_<Diagnosis>(module, "Diagnosis")
        .def("to_text", text_without_gil(&report::diagnosis_text))
        .def("to_json", text_without_gil(&report::diagnosis_json));
    module.def(
        "in_pixels", [](const Result& result) { return result.data().in_pixels; }, "result"_a);
    module.def(
        "diagnose",
        [](const Result& result, std::vector<std::string> count_by,
           std::vector<std::int64_t> alarms, std::int64_t top) {
            return diagnose(result, {std::move(count_by), std::move(alarms), top});
        },
        "result"_a, "count_by"_a, "alarms"_a, "top"_a, WithoutGil());
}

}  // namespace detmetrics::python
