#include "bindings.hpp"

namespace detmetrics::python {

void bind_gate(py::module_& parent) { parent.def_submodule("gate"); }

}  // namespace detmetrics::python
