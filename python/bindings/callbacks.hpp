// Python's functions and arrays, as C++ uses them on any thread.
#pragma once

#include <pybind11/numpy.h>

#include "bindings.hpp"

namespace detmetrics::python {

template <class Number>
using Contiguous = py::array_t<Number, py::array::c_style | py::array::forcecast>;

/// Holds a Python object for C++, which may let go of it on any thread.
inline std::shared_ptr<const py::object> held(py::object object) {
    return {new py::object(std::move(object)), [](const py::object* gone) {
                const py::gil_scoped_acquire gil;
                delete gone;
            }};
}

/// Calls Python from any thread. Its detmetrics.Error is an Error in C++ too, which may fail one
/// input. Anything else, even a subclass, passes through and ends the run.
template <class Body>
auto in_python(const Body& body) {
    const py::gil_scoped_acquire gil;
    try {
        return body();
    } catch (const py::error_already_set& error) {
        if (!error.type().is(py::module_::import("detmetrics._core").attr("Error"))) throw;
        throw Error(py::str(error.value()).attr("encode")("utf-8", "replace").cast<std::string>());
    }
}

/// The next item of an iterator, or an empty tuple from its end on.
inline py::object next_or_empty(const py::object& iterator) {
    return py::module_::import("builtins").attr("next")(iterator, py::tuple());
}

}  // namespace detmetrics::python
