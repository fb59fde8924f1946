// Shapes other than boxes and points, on their way from Python into an evaluator.
#pragma once

#include <memory>

#include "detmetrics/core/tables.hpp"

namespace detmetrics::python {

struct Outlined {
    Box bounds;
    std::shared_ptr<const Outline> outline;
    bool blank = false;
};

}  // namespace detmetrics::python
