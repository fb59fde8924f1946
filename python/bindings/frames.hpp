// The arrays of one image, on their way from Python into an evaluator.
#pragma once

#include <pybind11/numpy.h>

#include "bindings.hpp"
#include "detmetrics/evaluator.hpp"
#include "shapes.hpp"

namespace detmetrics::python {

using Numbers = py::array_t<double, py::array::c_style>;
using Texts = std::vector<std::string>;

/// One side of one image, as arrays.py prepares it: every column has a row for each object.
struct Arrays {
    std::variant<Numbers, std::vector<Outlined>>
        shapes{};  ///< Four columns for boxes, two for points or spans, or none.
    BoxFormat format{};
    std::pair<double, double> scale{1, 1};  ///< From the boxes' x and y to pixels.
    std::variant<Numbers, Texts> labels{};
    std::map<std::string, Numbers> numbers{};  ///< scores, area, iscrowd, ignore and difficult.
    std::map<std::string, Texts> attributes{};

    [[nodiscard]] py::ssize_t rows() const {
        const auto* boxes = std::get_if<Numbers>(&shapes);
        return boxes == nullptr ? std::ssize(std::get<std::vector<Outlined>>(shapes))
                                : boxes->shape(0);
    }

    [[nodiscard]] const double* column(const std::string& name) const {
        const auto found = numbers.find(name);
        return found == numbers.end() ? nullptr : found->second.data();
    }
};

struct Frame {
    std::optional<std::string> id{};
    std::pair<double, double> size{};
    std::optional<double> duration{};
    Properties conditions{};
    Arrays truths{};
    Arrays detections{};
};

void bind_frames(py::module_& module);

}  // namespace detmetrics::python
