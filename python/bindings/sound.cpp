#include <functional>

#include "bindings.hpp"
#include "detmetrics/sound_options.hpp"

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
    module.attr("CONVENTIONS") = py::tuple(py::cast(convention_names));

    py::class_<SoundOptions> options(module, "SoundOptions");
    options.def_readwrite("song_gap", &SoundOptions::song_gap)
        .def_readwrite("merge", &SoundOptions::merge)
        .def_readwrite("duration_edges", &SoundOptions::duration_edges)
        .def_readwrite("band_edges", &SoundOptions::band_edges)
        .def_property("convention", nullptr, [](SoundOptions& self, std::string_view name) {
            self.timeline.convention = parse_enum<Convention>("convention", name, convention_names);
        });
    const auto rule = [&]<class Value, class Rules>(const char* name, Value Rules::* member) {
        options.def_property(name, nullptr, [member](SoundOptions& self, Value value) {
            self.timeline.*member = value;
        });
    };
    rule("collar", &TimelineRules::collar);
    rule("skip_overlap", &TimelineRules::skip_overlap);
    rule("segment", &TimelineRules::segment);
    rule("event_collar", &TimelineRules::event_collar);
    rule("event_share", &TimelineRules::event_share);
    rule("onset_only", &TimelineRules::onset_only);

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
