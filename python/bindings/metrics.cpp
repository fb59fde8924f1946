#include "detmetrics/metrics/metrics.hpp"

#include <pybind11/eigen.h>

#include "bindings.hpp"
#include "detmetrics/metrics/confusion.hpp"
#include "detmetrics/metrics/curve.hpp"
#include "detmetrics/metrics/hausdorff.hpp"

namespace detmetrics::python {
namespace {

py::dict to_dict(const Metrics& metrics) {
    py::dict values;
    for_each_metric(
        [&](const char* name, auto member) { values[name] = py::cast(metrics.*member); });
    return values;
}

}  // namespace

void bind_metrics(py::module_& module) {
    py::class_<Metrics> metrics(module, "Metrics",
                                "The figures of one class, or of all. Undefined ones are None.");
    for_each_metric([&](const char* name, auto member) { metrics.def_readonly(name, member); });
    metrics.def("to_dict", &to_dict)
        .def(
            "__eq__", [](const Metrics& a, const Metrics& b) { return a == b; }, py::is_operator())
        .def("__repr__",
             [](const Metrics& self) { return py::str("Metrics({})").format(to_dict(self)); });

    py::class_<Breakdown>(module, "Breakdown", "The figures of one stratum.")
        .def_readonly("overall", &Breakdown::overall)
        .def_readonly("classes", &Breakdown::classes);

    py::class_<Confusion>(module, "Confusion",
                          "Rows are truth, columns predicted, background last.")
        .def_readonly("labels", &Confusion::labels)
        .def_readonly("cells", &Confusion::cells)
        .def_property_readonly("counts", &Confusion::counts);

    py::class_<Curve>(module, "Curve",
                      "Arrays with an entry for each distinct score, highest first.")
        .def_readonly("score", &Curve::score)
        .def_readonly("tp", &Curve::tp)
        .def_readonly("fp", &Curve::fp)
        .def_readonly("precision", &Curve::precision)
        .def_readonly("recall", &Curve::recall)
        .def_readonly("f_beta", &Curve::f_beta);

    py::class_<Hausdorff>(module, "Hausdorff", "Average Hausdorff distance, as a mean over images.")
        .def_readonly("overall", &Hausdorff::overall)
        .def_readonly("images", &Hausdorff::images)
        .def_readonly("classes", &Hausdorff::classes);
}

}  // namespace detmetrics::python
