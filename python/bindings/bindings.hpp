// One function for each layer of the library. python/detmetrics/_core/ describes what they bind.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/interrupt.hpp"
#include "internal.hpp"

namespace detmetrics::python {

namespace py = pybind11;
using namespace py::literals;

/// Releases the GIL, but lets Python's signal handlers run, and stop the work if they raise.
struct Released {
    py::gil_scoped_release released{false};
    StopWhen stop{[] {
        const py::gil_scoped_acquire held;
        return PyErr_CheckSignals() != 0;
    }};
};
using WithoutGil = py::call_guard<Released>;

void bind_core(py::module_& module);
void bind_shapes(py::module_& parent);
void bind_metrics(py::module_& module);
void bind_sound(py::module_& parent);
void bind_options(py::module_& module);
void bind_result(py::module_& module);
void bind_evaluator(py::module_& module);
void bind_io(py::module_& parent);
void bind_coco(py::module_& parent);
void bind_labels(py::module_& parent);
void bind_runtime(py::module_& parent);
void bind_listener(py::module_& parent);
void bind_gate(py::module_& parent);
void bind_diagnosis(py::module_& parent);
void bind_decisions(py::module_& parent);

/// A str, even of a file name that is not UTF-8.
inline py::str to_str(std::string_view text) {
    const char* const bytes = text.data();
    return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(bytes, std::ssize(text), "replace"));
}

inline py::list to_strs(const std::vector<std::string>& texts) {
    py::list list;
    for (const std::string& text : texts) list.append(to_str(text));
    return list;
}

template <class Make>
std::string without_gil(const Make& make) {
    const Released released;
    return make();
}

template <class Make>
py::bytes bytes_without_gil(const Make& make) {
    return without_gil(make);
}

/// Binds a function that makes a report.
template <class... Arguments>
auto text_without_gil(std::string (*make)(Arguments...)) {
    return [make](Arguments... arguments) {
        return to_str(without_gil([&] { return make(arguments...); }));
    };
}

}  // namespace detmetrics::python

/// Named values reach Python as a dict, in their order.
template <class Value>
struct pybind11::detail::type_caster<detmetrics::Named<Value>> {
    static constexpr auto name =
        const_name("dict[str, ") + make_caster<Value>::name + const_name("]");

    static handle cast(const detmetrics::Named<Value>& values, return_value_policy /*policy*/,
                       handle /*parent*/) {
        dict result;
        for (const auto& [key, value] : values)
            result[detmetrics::python::to_str(key)] =
                pybind11::cast(value, return_value_policy::copy);
        return result.release();
    }
};
