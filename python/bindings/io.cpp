#include "bindings.hpp"
#include "detmetrics/io/evaluate.hpp"

namespace detmetrics::python {

void bind_io(py::module_& parent) {
    py::module_ module = parent.def_submodule("io");
    using io::InputOptions;
    using Path = std::filesystem::path;

    module.attr("FORMATS") = py::tuple(py::cast(io::format_names()));
    module.attr("SHAPES") = py::tuple(py::cast(io::shape_names));
    py::class_<io::Prepared>(module, "Prepared")
        .def_readwrite("csv", &io::Prepared::csv)
        .def_readwrite("shards", &io::Prepared::shards);
    py::class_<InputOptions>(module, "InputOptions")
        .def(py::init())
        .def_readonly("truth", &InputOptions::truth)
        .def_readonly("detections", &InputOptions::detections)
        .def_readwrite("truth_format", &InputOptions::truth_format)
        .def_readwrite("detections_format", &InputOptions::detections_format)
        .def_readwrite("shape", &InputOptions::shape)
        .def_readwrite("sigmas", &InputOptions::sigmas)
        .def_readwrite("classes", &InputOptions::classes)
        .def_readwrite("images", &InputOptions::images)
        .def_readwrite("conditions", &InputOptions::conditions)
        .def_readwrite("conditions_csv", &InputOptions::conditions_csv)
        .def_readwrite("uem", &InputOptions::uem)
        .def_readwrite("duration", &InputOptions::duration)
        .def_readwrite("columns", &InputOptions::columns)
        .def_readwrite("date_order", &InputOptions::date_order);

    module.def(
        "parse_shard",
        [](const Path& folder, bool truth, const InputOptions& inputs, std::size_t number,
           std::size_t count) {
            return bytes_without_gil([&] {
                return io::parse_shard(folder, truth ? io::Side::truth : io::Side::detections,
                                       inputs, number, count, 1);
            });
        },
        "folder"_a, "truth"_a, "inputs"_a, "number"_a, "count"_a);
    module.def("evaluate",
               py::overload_cast<const Path&, const Path&, const Options&, const InputOptions&>(
                   &io::evaluate),
               "truth"_a, "detections"_a, "options"_a, "inputs"_a, WithoutGil());
}

}  // namespace detmetrics::python
