#include "detmetrics/options.hpp"

#include "bindings.hpp"

namespace detmetrics::python {

void bind_options(py::module_& module) {
    module.attr("PROTOCOLS") = py::tuple(py::cast(protocols::names));
    module.attr("MATCHINGS") = py::tuple(py::cast(matching_names));

    // Options that have a written form are set from it, so that one parser serves every interface.
    py::class_<Options>(module, "Options")
        .def(py::init())
        .def_readwrite("iou", &Options::iou)
        .def_readwrite("distance", &Options::distance)
        .def_readwrite("inside", &Options::inside)
        .def_readwrite("nwd", &Options::nwd)
        .def_readwrite("by", &Options::by)
        .def_readwrite("where", &Options::where)
        .def_readwrite("map", &Options::map)
        .def_readwrite("ignore_classes", &Options::ignore_classes)
        .def_readwrite("min_count", &Options::min_count)
        .def_readwrite("class_agnostic", &Options::class_agnostic)
        .def_readwrite("sound", &Options::sound)
        .def_readwrite("threads", &Options::threads)
        .def_property("matching", nullptr,
                      [](Options& self, std::string_view name) {
                          self.matching = parse_enum<Matching>("matching", name, matching_names);
                      })
        .def_property(
            "score", nullptr,
            [](Options& self, std::string_view rule) { self.score = ScoreRule::parse(rule); })
        .def_property(
            "protocol", nullptr,
            [](Options& self, std::string_view name) { self.protocol = protocols::named(name); })
        .def_property("size_edges", nullptr,
                      [](Options& self, const std::vector<std::string>& edges) {
                          self.size_edges = SizeEdges::parse(edges);
                      })
        .def("validate", [](const Options& self) { rules_of(self); });
}

}  // namespace detmetrics::python
