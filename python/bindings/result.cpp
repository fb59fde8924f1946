#include "detmetrics/result.hpp"

#include <pybind11/numpy.h>

#include <cmath>

#include "bindings.hpp"
#include "detmetrics/flat.hpp"
#include "detmetrics/io/archive.hpp"
#include "detmetrics/report/report.hpp"

namespace detmetrics::python {
namespace {

using ClassName = std::optional<std::string>;

/// The match table as NumPy columns, with None or NaN where a row has no value.
py::dict match_columns(const Result& result) {
    const Dataset& data = result.data();
    const std::vector<MatchRow> rows = [&] {
        const py::gil_scoped_release released;
        return result.matches();
    }();
    py::dict columns;
    const auto add = [&](const std::string& name, const auto& value_of) {
        py::array_t<decltype(value_of(MatchRow{}))> column(std::ssize(rows));
        std::ranges::transform(rows, column.mutable_data(), value_of);
        columns[name.c_str()] = column;
    };
    const auto add_text = [&](const std::string& name, Index count, const auto& text_of,
                              const auto& position_of) {
        add(name,
            [&](const MatchRow& row) -> Index { return std::min<Index>(position_of(row), count); });
        py::list texts;
        for (Index i = 0; i < count; ++i) texts.append(to_str(text_of(i)));
        texts.append(py::none());
        columns[name.c_str()] =
            py::module_::import("numpy").attr("array")(texts, "object")[columns[name.c_str()]];
    };
    const auto add_side = [&](std::string_view side, const Objects& objects,
                              Index MatchRow::* object) {
        add_text(
            concat(side, "class"), data.classes.size(), [&](Index i) { return data.classes[i]; },
            [&](const MatchRow& row) {
                return row.*object == none ? none : objects.label[row.*object];
            });
        for (const auto& [name, field] : {std::pair("x", &Box::x),
                                          {"y", &Box::y},
                                          {"width", &Box::width},
                                          {"height", &Box::height}}) {
            add(concat(side, name), [&](const MatchRow& row) {
                return row.*object == none ? NAN : objects.box[row.*object].*field;
            });
        }
    };
    add_text(
        "image", data.images.size(), [&](Index i) { return data.images.name(i); },
        [](const MatchRow& row) { return row.image; });
    add_text(
        "outcome", size_of(event_names), [](Index i) { return event_names.at(i); },
        [](const MatchRow& row) { return static_cast<Index>(row.event); });
    add_side("truth_", data.truths, &MatchRow::truth);
    add_side("detection_", data.detections, &MatchRow::detection);
    add("score", [&](const MatchRow& row) {
        return row.detection != none && data.detections.scored()
                   ? data.detections.score[row.detection]
                   : NAN;
    });
    add("iou", [](const MatchRow& row) { return row.iou.value_or(NAN); });
    add("distance", [](const MatchRow& row) { return row.distance.value_or(NAN); });
    return columns;
}

}  // namespace

void bind_result(py::module_& module) {
    py::class_<UltralyticsFigures>(module, "UltralyticsFigures",
                                   "The P and R of Ultralytics' validation table.")
        .def_readonly("precision", &UltralyticsFigures::precision)
        .def_readonly("recall", &UltralyticsFigures::recall)
        .def_readonly("score", &UltralyticsFigures::score);

    py::class_<Result, Breakdown>(module, "Result")
        .def_readonly("score", &Result::score)
        .def_readonly("class_scores", &Result::class_scores)
        .def_readonly("confusion", &Result::confusion)
        .def_readonly("strata", &Result::strata)
        .def_readonly("timeline", &Result::timeline)
        .def_readonly("coco", &Result::coco)
        .def_readonly("ultralytics", &Result::ultralytics)
        .def_property_readonly("warnings",
                               [](const Result& self) { return to_strs(self.warnings); })
        .def(
            "curve",
            [](const Result& self, const ClassName& name, double beta) {
                return self.curve(name, beta);
            },
            "class_name"_a, "beta"_a, WithoutGil())
        .def(
            "choose_score",
            [](const Result& self, std::string_view rule, const ClassName& name) {
                return self.choose_score(ScoreRule::parse(rule), name);
            },
            "rule"_a, "class_name"_a, WithoutGil())
        .def("hausdorff", &Result::hausdorff, WithoutGil())
        .def("pack",
             [](const Result& self) { return bytes_without_gil([&] { return io::pack(self); }); })
        .def_static("unpack", &io::unpack_result, "packed"_a, WithoutGil())
        .def("matches", &match_columns)
        .def("to_text", text_without_gil(&report::to_text))
        .def("to_json", text_without_gil(&report::to_json))
        .def("to_csv", text_without_gil(&report::to_csv))
        .def("to_flat",
             [](const Result& self) {
                 py::dict flat;
                 for_each_flat_figure(self, [&](const std::string& key, auto value) {
                     flat[py::str(key)] = py::cast(value);
                 });
                 return flat;
             })
        .def("matches_csv", text_without_gil(&report::matches_csv))
        .def("curves_csv", text_without_gil(&report::curves_csv), "beta"_a);
}

}  // namespace detmetrics::python
