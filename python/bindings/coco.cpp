#include <pybind11/eigen.h>
#include <pybind11/numpy.h>

#include "bindings.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/io/coco_selection.hpp"
#include "detmetrics/protocols/coco_tables.hpp"

namespace detmetrics::python {

void bind_coco(py::module_& parent) {
    py::module_ module = parent.def_submodule("coco");
    using io::CocoSelection;
    using Ids = std::vector<std::string>;
    using Text = std::pair<std::string, std::string_view>;
    using Rows = std::optional<py::array_t<double, py::array::c_style>>;
    const auto select = [](const Text& truth, const Text& detections, const Rows& rows,
                           const CocoSelection& selection) {
        io::CocoText found{detections.first, detections.second};
        if (rows) found.rows = {rows->data(), static_cast<std::size_t>(rows->size())};
        return io::select_coco({truth.first, truth.second}, found, selection);
    };

    module.attr("SIGMAS") = py::tuple(py::cast(coco_sigmas));
    py::class_<CocoSelection>(module, "Selection")
        .def(py::init([](Ids images, Ids classes, bool one_class, std::string_view shape,
                         std::vector<double> sigmas) {
                 return CocoSelection{std::move(images), std::move(classes), one_class,
                                      parse_enum<ShapeKind>("shape", shape, names_of<ShapeKind>),
                                      std::move(sigmas)};
             }),
             "images"_a, "classes"_a, "one_class"_a, "shape"_a, "sigmas"_a);
    module.def(
        "ids", [](const Text& truth) { return io::coco_ids({truth.first, truth.second}); },
        "truth"_a, WithoutGil());
    module.def(
        "tables",
        [select](const Text& truth, const Text& detections, const Rows& rows,
                 const CocoSelection& selection, const std::vector<double>& thresholds,
                 const std::vector<double>& recalls,
                 const std::vector<std::pair<double, double>>& areas,
                 const std::vector<Index>& caps) {
            CocoTables tables = coco_tables(select(truth, detections, rows, selection),
                                            {thresholds, recalls, areas, caps});
            return std::tuple(std::move(tables.precision), std::move(tables.scores),
                              std::move(tables.recall));
        },
        "truth"_a, "detections"_a, "rows"_a, "selection"_a, "thresholds"_a, "recalls"_a, "areas"_a,
        "caps"_a, WithoutGil());
    module.def(
        "similarities",
        [select](const Text& truth, const Text& detections, const Rows& rows,
                 const CocoSelection& selection, Index cap) {
            return coco_similarities(select(truth, detections, rows, selection), cap);
        },
        "truth"_a, "detections"_a, "rows"_a, "selection"_a, "cap"_a, WithoutGil());
    module.def(
        "mean",
        [](const Eigen::Ref<const Eigen::ArrayXd>& entries) {
            return coco_mean({entries.data(), static_cast<std::size_t>(entries.size())});
        },
        "entries"_a);
}

}  // namespace detmetrics::python
