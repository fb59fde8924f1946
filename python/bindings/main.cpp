#include "bindings.hpp"

PYBIND11_MODULE(_core, module) {
    using namespace detmetrics::python;
    module.attr("__version__") = DETMETRICS_VERSION;
    bind_core(module);
    bind_shapes(module);
    bind_metrics(module);
    bind_sound(module);
    bind_options(module);
    bind_result(module);
    bind_evaluator(module);
    bind_io(module);
    bind_coco(module);
    bind_labels(module);
    bind_runtime(module);
    bind_listener(module);
    bind_gate(module);
    bind_diagnosis(module);
    bind_decisions(module);
}
