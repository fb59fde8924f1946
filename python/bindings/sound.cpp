#include <functional>

#include "bindings.hpp"
#include "detmetrics/audio/timeline.hpp"

namespace detmetrics::python {
namespace {

template <class Figures>
void bind_sound_figures(py::module_& module, const char* name, const char* doc) {
    py::class_<Figures> type(module, name, doc);
    for_each_figure(static_cast<const Figures*>(nullptr), [&](const char* field, auto part) {
        type.def_property_readonly(field,
                                   [part](const Figures& self) { return std::invoke(part, self); });
    });
}

}  // namespace

void bind_sound(py::module_& parent) {
    py::module_ module = parent.def_submodule("sound");

    bind_sound_figures<TimeErrors>(module, "TimeErrors", "The parts of an error rate, in seconds.");
    bind_sound_figures<JaccardErrors>(module, "JaccardErrors", "The two shares that make a JER.");
    bind_sound_figures<EventCounts>(module, "EventCounts", "Counts of segments, or of events.");
    bind_sound_figures<TimelineFigures>(module, "TimelineFigures",
                                        "Figures that go by time alone. Undefined ones are None.");
    py::class_<Timeline, TimelineFigures>(module, "Timeline")
        .def_readonly("classes", &Timeline::classes)
        .def_readonly("strata", &Timeline::strata);
}

}  // namespace detmetrics::python
