#include "bindings.hpp"

namespace detmetrics::python {

void bind_runtime(py::module_& parent) { parent.def_submodule("runtime"); }

}  // namespace detmetrics::python
