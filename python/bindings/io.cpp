#include "bindings.hpp"
#include "detmetrics/io/evaluate.hpp"

namespace detmetrics::python {

void bind_io(py::module_& parent) {
    py::module_ module = parent.def_submodule("io");
    module.def("evaluate",
               py::overload_cast<const io::Source&, const io::Source&, const Options&,
                                 const io::InputOptions&>(&io::evaluate),
               "truth"_a, "detections"_a, "options"_a, "inputs"_a, WithoutGil());
    module.def("validated", &io::validated, "truth"_a, "detections"_a, "options"_a, "inputs"_a,
               WithoutGil());
}

}  // namespace detmetrics::python
