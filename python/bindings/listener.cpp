#include "detmetrics/runtime/listener.hpp"

#include <pybind11/eigen.h>
#include <pybind11/numpy.h>

#include "bindings.hpp"

namespace detmetrics::python {
namespace {

using Samples = py::array_t<float, py::array::c_style | py::array::forcecast>;

template <class Taker>
auto taking_samples(void (Taker::*take)(std::span<const float>)) {
    return [take](Taker& self, const Samples& samples) {
        const std::span values(samples.data(), static_cast<std::size_t>(samples.size()));
        const py::gil_scoped_release released;
        (self.*take)(values);
    };
}

void bind_spectrogram(py::module_& module) {
    using runtime::Clip;
    using runtime::FrontEnd;
    using runtime::Spectrogram;
    module.attr("FRONT_ENDS") = py::tuple(py::cast(FrontEnd::kind_names));
    py::class_<FrontEnd>(module, "FrontEnd")
        .def(py::init([](std::string_view name) {
                 return FrontEnd{
                     parse_enum<FrontEnd::Kind>("front end", name, FrontEnd::kind_names)};
             }),
             "name"_a)
        .def_readwrite("overlap", &FrontEnd::overlap)
        .def_readwrite("rate", &FrontEnd::rate)
        .def_readwrite("clip", &FrontEnd::clip)
        .def_readwrite("fft", &FrontEnd::fft)
        .def_readwrite("hop", &FrontEnd::hop)
        .def_readwrite("mels", &FrontEnd::mels)
        .def_readwrite("low", &FrontEnd::low)
        .def_readwrite("high", &FrontEnd::high)
        .def_readwrite("range", &FrontEnd::range);
    py::class_<Clip>(module, "Clip")
        .def_readonly("start", &Clip::start)
        .def_readonly("values", &Clip::values);
    py::class_<Spectrogram>(module, "Spectrogram")
        .def(py::init<const FrontEnd&, unsigned>(), "front_end"_a, "threads"_a)
        .def("push", taking_samples(&Spectrogram::push), "samples"_a)
        .def("finish", &Spectrogram::finish)
        .def("next", &Spectrogram::next, WithoutGil())
        .def(
            "picture",
            [](const Spectrogram& self, const Clip& clip, const runtime::Palette& palette) {
                const runtime::Picture picture = self.picture(clip, palette);
                return py::array_t<std::uint8_t>({picture.height, picture.width, 3},
                                                 picture.pixels);
            },
            "clip"_a, "palette"_a);
}

}  // namespace

void bind_listener(py::module_& parent) {
    using runtime::Listener;
    using runtime::Recording;
    py::module_ module = parent.def_submodule("listener");
    bind_spectrogram(module);
    module.def("holds_only_recordings", &runtime::holds_only_recordings, "input"_a);
    module.def(
        "find_recordings",
        [](const std::vector<std::filesystem::path>& inputs) {
            const runtime::PictureFiles files = runtime::find_recordings(inputs);
            return std::pair(files.folder, std::vector<std::filesystem::path>(files.names.begin(),
                                                                              files.names.end()));
        },
        "inputs"_a);
    py::class_<Listener>(module, "Listener")
        .def(py::init<runtime::Detector, const runtime::FrontEnd&, const runtime::Palette&,
                      unsigned>(),
             "detector"_a, "front_end"_a, "palette"_a, "threads"_a)
        .def(py::init<std::shared_ptr<runtime::Backend>, std::optional<double>,
                      std::optional<double>>(),
             "backend"_a, "min_score"_a, "song_gap"_a)
        .def_property_readonly("rate", &Listener::rate)
        .def("totals",
             [](const Listener& self) {
                 std::pair<double, std::size_t> totals;
                 for (const Recording& recording : self.recordings()) {
                     totals.first += recording.seconds;
                     totals.second += recording.sounds.size();
                 }
                 return totals;
             })
        .def(
            "begin", [](Listener& self, const std::filesystem::path& name) { self.begin(name); },
            "name"_a)
        .def("hear", taking_samples(&Listener::hear), "samples"_a)
        .def("end", &Listener::end, WithoutGil())
        .def("fail", &Listener::fail, "reason"_a)
        .def("to_json", [](const Listener& self) { return to_str(self.to_json()); })
        .def(
            "songs_csv",
            [](const Listener& self, double least, std::optional<double> song_gap) {
                return to_str(self.songs_csv(least, song_gap));
            },
            "least"_a, "song_gap"_a);
}

}  // namespace detmetrics::python
