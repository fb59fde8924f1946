#include "bindings.hpp"

namespace detmetrics::python {

void bind_diagnosis(py::module_& parent) { parent.def_submodule("diagnosis"); }

}  // namespace detmetrics::python
