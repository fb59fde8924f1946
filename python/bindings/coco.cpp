#include <pybind11/eigen.h>
#include <pybind11/numpy.h>

#include "coco_records.hpp"
#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/protocols/coco_cells.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics::python {
namespace {

using io::CocoSelection;
using io::CocoSide;
using Reals = std::vector<double>;

/// What `COCOeval.evaluate` saw, with its candidate pairs.
struct CocoScene {
    std::vector<Matcher> matchers;
    std::vector<Index> truth_records;
    std::vector<Index> detection_records;

    [[nodiscard]] auto cells() const {
        auto all = coco_cells(matchers.front());
        for (auto& [key, cell] : all) {
            for (auto& truth : cell.truths) truth.record = truth_records[truth.record];
            for (auto& found : cell.detections) found.record = detection_records[found.record];
        }
        return all;
    }
};

/// It takes the sides' objects.
CocoScene make_scene(CocoSide& truth, CocoSide& detections, const CocoSelection& selection,
                     const Reals& thresholds, Index cap) {
    io::CocoSelected selected =
        io::select_coco(std::exchange(truth, {}), std::exchange(detections, {}), selection);
    return {coco_matchers(std::move(selected.data), thresholds, cap),
            std::move(selected.truth_records), std::move(selected.detection_records)};
}

CocoCell make_cell(const std::vector<std::tuple<double, bool, bool>>& truths,
                   const std::vector<std::pair<double, double>>& detections,
                   Eigen::ArrayXXd similarities) {
    CocoCell cell{.similarities = std::move(similarities)};
    for (const auto& [area, ignored, crowd] : truths)
        cell.truths.push_back({size_of(cell.truths), area, ignored, crowd});
    for (const auto& [area, score] : detections)
        cell.detections.push_back({size_of(cell.detections), area, score});
    return cell;
}

/// An id as pycocotools' arrays of matches hold it, or 0 if they cannot.
double id_as_number(py::handle id) {
    const double number = PyFloat_AsDouble(id.ptr());
    if (PyErr_Occurred() == nullptr) return number;
    PyErr_Clear();
    return 0;
}

/// The matches in an entry of `evalImgs`.
py::dict matches_as_dict(const CocoCell& cell, const py::sequence& truth_ids,
                         const py::sequence& detection_ids, AreaRange range, Reals thresholds) {
    const CellMatches matches = match_cell(cell, range, std::move(thresholds));
    py::list truths;
    py::list detections;
    py::list scores;
    Reals truth_numbers;
    py::array_t<std::int64_t> ignored(std::ssize(matches.truths));
    for (Index i = 0; i < matches.truths.size(); ++i) {
        truths.append(truth_ids[cell.truths[matches.truths[i]].record]);
        truth_numbers.push_back(id_as_number(truths[i]));
        ignored.mutable_at(i) = i < matches.counted ? 0 : 1;
    }
    using Ids = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    Ids by_detection = Ids::Zero(matches.partners.rows(), matches.partners.cols());
    Ids by_truth = Ids::Zero(matches.partners.rows(), std::ssize(matches.truths));
    for (Index row = 0; row < cell.detections.size(); ++row) {
        detections.append(detection_ids[cell.detections[row].record]);
        scores.append(cell.detections[row].score);
        for (Eigen::Index t = 0; t < by_truth.rows(); ++t) {
            const Index partner = matches.partners(t, row);
            if (partner == none) continue;
            by_detection(t, row) = truth_numbers[partner];
            by_truth(t, partner) = id_as_number(detections[row]);
        }
    }
    py::dict entry("dtIds"_a = detections, "gtIds"_a = truths, "dtMatches"_a = by_detection,
                   "gtMatches"_a = by_truth, "dtScores"_a = scores, "gtIgnore"_a = ignored,
                   "dtIgnore"_a = matches.ignored);
    // `dtMatches` cannot show a match with a truth whose id is 0.
    if (std::ranges::count(truth_numbers, 0.0) > 0)
        entry["dtMatched"] = CocoFlags(matches.partners != none);
    return entry;
}

auto arrays_of(CocoTables tables) {
    return std::tuple(std::move(tables.precision), std::move(tables.scores),
                      std::move(tables.recall));
}

void bind_coco_sides(py::module_& module) {
    using Ids = std::vector<std::string>;
    using Text = std::pair<std::string, std::string_view>;
    py::class_<CocoSelection>(module, "Selection")
        .def(py::init([](Ids images, Ids classes, bool one_class, std::string_view shape,
                         Reals sigmas) {
                 return CocoSelection{std::move(images), std::move(classes), one_class,
                                      parse_enum<ShapeKind>("shape", shape, names_of<ShapeKind>),
                                      std::move(sigmas)};
             }),
             "images"_a, "classes"_a, "one_class"_a, "shape"_a, "sigmas"_a);
    py::class_<CocoSide>(module, "Side")
        .def_readonly("image_ids", &CocoSide::image_ids)
        .def(
            "set_sizes",
            [](CocoSide& self, const std::vector<std::pair<double, double>>& sizes) {
                for (Index i = 0; i < sizes.size(); ++i)
                    self.pixels.set(i, {sizes[i].first, sizes[i].second});
            },
            "sizes"_a);
    module.def(
        "ids", [](const Text& truth) { return io::read_coco_ids({truth.first, truth.second}); },
        "truth"_a, WithoutGil());
    module.def(
        "read_text",
        [](const Text& text, bool truth, const CocoSelection& selection) {
            return io::read_coco_side({text.first, text.second},
                                      truth ? io::Side::truth : io::Side::detections, selection);
        },
        "text"_a, "truth"_a, "selection"_a, WithoutGil());
    module.def(
        "read_rows",
        [](const py::array_t<double, py::array::c_style>& rows, const CocoSelection& selection) {
            return io::read_coco_rows({rows.data(), static_cast<std::size_t>(rows.size())},
                                      selection);
        },
        "rows"_a, "selection"_a, WithoutGil());
    module.def("read_records", &read_records, "records"_a, "truth"_a, "selection"_a, "images"_a,
               "classes"_a);
    module.def("complete", &complete_results, "results"_a, "images"_a);
}

}  // namespace

void bind_coco(py::module_& parent) {
    py::module_ module = parent.def_submodule("coco");
    module.attr("SIGMAS") = py::tuple(py::cast(coco_sigmas));
    bind_coco_sides(module);
    py::class_<CocoCell>(module, "Cell")
        .def(py::init(&make_cell), "truths"_a, "detections"_a, "similarities"_a)
        .def_property_readonly("similarities",
                               [](const CocoCell& self) { return self.similarities; })
        .def("match", &matches_as_dict, "truth_ids"_a, "detection_ids"_a, "areas"_a,
             "thresholds"_a);
    py::class_<CocoScene>(module, "Scene")
        .def(py::init([](CocoSide& truth, CocoSide& detections, const CocoSelection& selection,
                         const Reals& thresholds, Index cap) {
                 const Released released;
                 return make_scene(truth, detections, selection, thresholds, cap);
             }),
             "truth"_a, "detections"_a, "selection"_a, "thresholds"_a, "cap"_a)
        .def("cells", &CocoScene::cells, WithoutGil())
        .def(
            "tables",
            [](const CocoScene& self, const Reals& recalls, const std::vector<AreaRange>& areas,
               const std::vector<Index>& caps) {
                return arrays_of(coco_tables(self.matchers, recalls, areas, caps));
            },
            "recalls"_a, "areas"_a, "caps"_a, WithoutGil());
    module.def(
        "accumulate",
        [](std::vector<Index> sizes, Reals scores, CocoFlags matched, CocoFlags ignored,
           std::vector<bool> truths_ignored, const Reals& recalls, const std::vector<Index>& caps) {
            const GatheredCells cells{std::move(sizes), std::move(scores), std::move(matched),
                                      std::move(ignored), std::move(truths_ignored)};
            return arrays_of(coco_tables(cells, recalls, caps));
        },
        "sizes"_a, "scores"_a, "matched"_a, "ignored"_a, "truths_ignored"_a, "recalls"_a, "caps"_a,
        WithoutGil());

    module.def("oks", &keypoint_similarities, "detections"_a, "truths"_a, "sigmas"_a);
    module.def(
        "mean",
        [](const Eigen::Ref<const Eigen::ArrayXd>& entries) {
            return coco_mean({entries.data(), static_cast<std::size_t>(entries.size())});
        },
        "entries"_a);
}

}  // namespace detmetrics::python
