#include "shapes.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>

#include "bindings.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/geometry/shape.hpp"
#include "detmetrics/io/polygon.hpp"

namespace detmetrics::python {
namespace {

using Coordinates = std::vector<double>;

std::vector<Ring> rings_of(const std::vector<Coordinates>& outlines) {
    std::vector<Ring> rings;
    rings.reserve(outlines.size());
    for (const Coordinates& outline : outlines) rings.push_back(ring_of(outline));
    return rings;
}

Mask mask_of_pixels(const py::array_t<std::uint8_t>& pixels) {
    if (pixels.ndim() != 2) throw Error("a mask must have 2 dimensions, not ", pixels.ndim());
    const auto view = pixels.unchecked<2>();
    const py::gil_scoped_release released;
    return Mask::from_pixels(
        view.shape(0), view.shape(1),
        [&](std::int64_t row, std::int64_t column) { return view(row, column) != 0; });
}

auto pixels_of_mask(const Mask& mask) {
    using Pixels = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>;
    Pixels pixels = Pixels::Zero(mask.height(), mask.width());
    for (const PixelRun& run : mask.runs())
        std::fill(pixels.data() + run.begin, pixels.data() + run.end, 1);
    return pixels;
}

/// A row for each detection. Against a crowd, it is the share of the detection inside.
template <class S>
Eigen::ArrayXXd overlaps(const std::vector<S>& detections, const std::vector<S>& truths,
                         const std::vector<bool>& crowds) {
    if (crowds.size() != truths.size()) throw Error("there must be a crowd flag for each truth");
    return Eigen::ArrayXXd::NullaryExpr(
        std::ssize(detections), std::ssize(truths), [&](Eigen::Index i, Eigen::Index j) {
            const S& detection = detections.begin()[i];
            const S& truth = truths.begin()[j];
            if (intersection(bounds(detection), bounds(truth)) == 0) return 0.0;
            return crowds.begin()[j] ? share_inside(detection, truth)
                                     : similarity(detection, truth);
        });
}

}  // namespace

void bind_shapes(py::module_& parent) {
    py::module_ module = parent.def_submodule("shapes");

    py::class_<Box>(module, "Box")
        .def(py::init<double, double, double, double>(), "x"_a, "y"_a, "width"_a, "height"_a);
    py::class_<Mask>(module, "Mask")
        .def(py::init<std::int64_t, std::int64_t, std::string>(), "height"_a, "width"_a, "counts"_a)
        .def_static(
            "from_lengths",
            [](std::int64_t height, std::int64_t width, const std::vector<std::int64_t>& lengths) {
                return Mask::from_lengths(height, width, lengths);
            })
        .def_static(
            "from_polygons",
            [](std::int64_t height, std::int64_t width, const std::vector<Coordinates>& polygons) {
                return Mask::from_polygons(height, width, rings_of(polygons));
            })
        .def_static("from_box",
                    [](std::int64_t height, std::int64_t width, const Box& box) {
                        validate(box);
                        return Mask::from_polygons(height, width, std::vector<Ring>{ring_of(box)});
                    })
        .def_static("from_pixels", &mask_of_pixels)
        .def_property_readonly(
            "size", [](const Mask& self) { return std::array{self.height(), self.width()}; })
        .def_property_readonly("counts", [](const Mask& self) { return py::bytes(self.counts()); })
        .def_property_readonly("area", [](const Mask& self) { return area(self); })
        .def_property_readonly("box",
                               [](const Mask& self) {
                                   const Box box = bounds(self);
                                   return std::array{box.x, box.y, box.width, box.height};
                               })
        .def("pixels", &pixels_of_mask)
        .def("__or__", [](const Mask& a, const Mask& b) { return a | b; })
        .def("__and__", [](const Mask& a, const Mask& b) { return a & b; });
    module.def("box_overlaps", &overlaps<Box>, "detections"_a, "truths"_a, "crowds"_a,
               WithoutGil());
    module.def("mask_overlaps", &overlaps<Mask>, "detections"_a, "truths"_a, "crowds"_a,
               WithoutGil());

    py::class_<Outlined>(module, "Outlined")
        .def_static("mask",
                    [](const Mask& mask) { return Outlined{bounds(mask), outline_of(mask)}; })
        .def_static("polygon",
                    [](const Coordinates& outline, const std::vector<Coordinates>& holes) {
                        const std::vector<Ring> parts{ring_of(outline)};
                        return Outlined{bounds_of(parts),
                                        io::make_polygon(parts, rings_of(holes)).outline};
                    })
        .def_static("keypoints", [](const Coordinates& triples, const std::vector<double>& sigmas,
                                    bool truth, const std::optional<std::array<double, 4>>& box,
                                    std::string_view box_format, double stated_area) {
            const auto format =
                parse_enum<BoxFormat>("box format", box_format, names_of<BoxFormat>);
            const Keypoints shape = Keypoints::from_triples(
                triples, sigmas, truth,
                box ? std::optional(make_box(format, (*box)[0], (*box)[1], (*box)[2], (*box)[3]))
                    : std::nullopt,
                stated_area);
            return Outlined{bounds(shape), outline_of(shape), shape.blank()};
        });
}

}  // namespace detmetrics::python
