#include "detmetrics/runtime/listener.hpp"

#include <pybind11/eigen.h>

#include "callbacks.hpp"
#include "detmetrics/io/inputs.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::python {
namespace {

/// `read(path, rate)` gives an iterator over blocks of samples.
runtime::ReadRecording listening_with(const py::function& function) {
    return [read = held(function)](const std::filesystem::path& path, int rate) {
        return [blocks = in_python([&] { return held((*read)(path, rate)); })] {
            return in_python([&] {
                const Contiguous<float> block(next_or_empty(*blocks));
                return std::vector(block.data(), block.data() + block.size());
            });
        };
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
        .def(
            "push",
            [](Spectrogram& self, const Contiguous<float>& samples) {
                self.push({samples.data(), static_cast<std::size_t>(samples.size())});
            },
            "samples"_a)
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
    py::module_ module = parent.def_submodule("listener");
    bind_spectrogram(module);
    module.def("holds_only_recordings", &runtime::holds_only_recordings, "input"_a);
    module.def("find_recordings", &runtime::find_recordings, "inputs"_a);
    py::class_<runtime::Listener>(module, "Listener")
        .def(py::init(&runtime::on_spectrograms), "detector"_a, "front_end"_a, "palette"_a,
             "threads"_a)
        .def(py::init(&runtime::whole_pipeline), "backend"_a, "min_score"_a, "song_gap"_a)
        .def(py::init(&runtime::classifier), "backend"_a, "settings"_a, "config"_a, "overlap"_a)
        .def_property_readonly("events",
                               [](const runtime::Listener& self) {
                                   return std::array{"pieces", "songs", "windows"}.at(
                                       static_cast<std::size_t>(self.events));
                               })
        .def(
            "check_against",
            [](const runtime::Listener& self, const std::filesystem::path& truth,
               const io::InputOptions& inputs, const runtime::Files& files,
               const runtime::Scoring& scoring) {
                return to_strs(
                    runtime::check_against(io::read_truth(truth, inputs), self, files, scoring));
            },
            "truth"_a, "inputs"_a, "files"_a, "scoring"_a)
        .def(
            "task",
            [](runtime::Listener& self, const py::function& read) {
                return runtime::sound_task(self, listening_with(read));
            },
            "read"_a, py::keep_alive<0, 1>());
    module.def(
        "is_classifier",
        [](const runtime::Backend& backend) { return runtime::is_classifier(backend.signature()); },
        "backend"_a);
    module.def("songs_csv", text_without_gil(&runtime::songs_csv), "output"_a, "files"_a, "least"_a,
               "song_gap"_a);
}

}  // namespace detmetrics::python
