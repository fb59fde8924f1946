#include <pybind11/numpy.h>

#include "bindings.hpp"
#include "detmetrics/io/inputs.hpp"
#include "detmetrics/runtime/run.hpp"

namespace detmetrics::python {
namespace {

namespace rt = runtime;

template <class Number>
using Contiguous = py::array_t<Number, py::array::c_style | py::array::forcecast>;

/// Holds a Python object for C++, which may let go of it on any thread.
std::shared_ptr<const py::object> held(py::object object) {
    return {new py::object(std::move(object)), [](const py::object* gone) {
                const py::gil_scoped_acquire gil;
                delete gone;
            }};
}

/// Calls Python from any thread. Its detmetrics.Error is an Error in C++ too.
template <class Body>
auto in_python(const Body& body) {
    const py::gil_scoped_acquire gil;
    try {
        return body();
    } catch (const py::error_already_set& error) {
        if (!error.matches(py::module_::import("detmetrics._core").attr("Error"))) throw;
        throw Error(py::str(error.value()).attr("encode")("utf-8", "replace").cast<std::string>());
    }
}

/// Any function from a list of arrays to a dict of arrays. Float arrays cross without a copy.
class PythonBackend final : public rt::Backend {
public:
    PythonBackend(rt::Signature signature, const py::function& function)
        : signature_(std::move(signature)), function_(held(function)) {}

    [[nodiscard]] const rt::Signature& signature() const override { return signature_; }

    void stand_in_for(std::string device) { signature_.device = std::move(device); }

    std::vector<rt::Tensor> forward(std::span<const rt::Tensor> inputs) override {
        return in_python([&] {
            py::list arrays;
            for (const rt::Tensor& input : inputs) {
                const py::capsule owner(new rt::Tensor(input),
                                        [](void* gone) { delete static_cast<rt::Tensor*>(gone); });
                arrays.append(py::array_t<float>(input.shape, input.values.data(), owner));
            }
            std::vector<rt::Tensor> outputs;
            for (const auto [name, output] : py::dict((*function_)(arrays))) {
                const auto array = py::reinterpret_borrow<py::object>(output).cast<py::array>();
                const Contiguous<float> floats(array);
                outputs.push_back({py::str(name),
                                   {floats.shape(), floats.shape() + floats.ndim()},
                                   {floats.data(), static_cast<std::size_t>(floats.size())},
                                   held(floats),
                                   array.dtype().kind() != 'f'});
            }
            return outputs;
        });
    }

private:
    rt::Signature signature_;
    std::shared_ptr<const py::object> function_;
};

rt::Picture as_picture(const Contiguous<std::uint8_t>& pixels) {
    if (pixels.ndim() != 3 || pixels.shape(2) != 3)
        throw Error("expected pixels [height, width, 3]");
    return {static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0)), pixels.data(),
            held(pixels)};
}

rt::ReadPicture reading_with(const py::function& read) {
    return [&read](const std::filesystem::path& path) {
        return in_python([&] { return as_picture(read(path)); });
    };
}

rt::RunOptions reporting_to(const py::function& progress, const py::function& note, bool restart,
                            unsigned threads) {
    return {.restart = restart,
            .threads = threads,
            .progress = [&](std::size_t done) { in_python([&] { progress(done); }); },
            .note = [&](const std::string& fact) { in_python([&] { note(to_str(fact)); }); }};
}

/// Frames are pickled on their way from a cluster's workers.
using DetectionState =
    std::tuple<std::array<double, 4>, float, Index, std::vector<std::array<std::int64_t, 2>>>;
using FrameState = std::tuple<int, int, std::vector<DetectionState>, std::string, std::size_t, bool,
                              std::array<double, 4>>;

FrameState state_of(const rt::Frame& frame) {
    std::vector<DetectionState> detections;
    for (const auto& [box, score, label, mask] : frame.detections) {
        detections.push_back({{box.x, box.y, box.width, box.height}, score, label, {}});
        for (const auto& [begin, end] : mask)
            std::get<3>(detections.back()).push_back({begin, end});
    }
    const auto& [decode, preprocess, inference, postprocess] = frame.timing;
    return {frame.size.width,
            frame.size.height,
            detections,
            frame.failure,
            frame.tiles,
            frame.capped,
            {decode, preprocess, inference, postprocess}};
}

rt::Frame frame_from(const FrameState& state) {
    const auto& [width, height, detections, failure, tiles, capped, ms] = state;
    rt::Frame frame{{width, height}, {}, failure, tiles, capped, {ms[0], ms[1], ms[2], ms[3]}};
    for (const auto& [box, score, label, mask] : detections) {
        frame.detections.push_back({{box[0], box[1], box[2], box[3]}, score, label});
        for (const auto& [begin, end] : mask) frame.detections.back().mask.push_back({begin, end});
    }
    return frame;
}

void bind_runtime_inputs(py::module_& module) {
    py::class_<rt::Input>(module, "Input")
        .def(py::init<std::string, rt::Dimensions, bool>(), "name"_a, "shape"_a,
             "integer"_a = false);
    py::class_<rt::Backend, std::shared_ptr<rt::Backend>>(module, "Backend")
        .def(py::init([](const py::function& forward, std::string name, std::string sha256,
                         std::string device, std::vector<rt::Input> inputs,
                         ClassMap metadata) -> std::shared_ptr<rt::Backend> {
                 return std::make_shared<PythonBackend>(
                     rt::Signature{std::move(name), std::move(sha256), std::move(device),
                                   std::move(inputs), std::move(metadata)},
                     forward);
             }),
             "forward"_a, "name"_a, "sha256"_a, "device"_a, "inputs"_a, "metadata"_a)
        .def(
            "stand_in_for",
            [](rt::Backend& backend, std::string device) {
                dynamic_cast<PythonBackend&>(backend).stand_in_for(std::move(device));
            },
            "device"_a);
    py::class_<rt::ModelConfig>(module, "ModelConfig")
        .def(py::init())
        .def("fill_from", &rt::ModelConfig::fill_from, "json"_a)
        .def_readwrite("fallback_classes", &rt::ModelConfig::fallback_classes)
        .def_readwrite("classes", &rt::ModelConfig::classes);
    module.def("class_list", &rt::class_list, "path"_a);
    py::class_<rt::Settings>(module, "Settings")
        .def(py::init())
        .def_readwrite("min_score", &rt::Settings::min_score)
        .def_readwrite("nms_iou", &rt::Settings::nms_iou)
        .def_readwrite("tile", &rt::Settings::tile)
        .def_readwrite("overlap", &rt::Settings::overlap)
        .def_readwrite("batch", &rt::Settings::batch)
        .def_readwrite("only", &rt::Settings::only)
        .def_readwrite("masks", &rt::Settings::masks)
        .def_readwrite("map", &rt::Settings::map);
    py::class_<rt::PictureFiles>(module, "PictureFiles")
        .def(py::init(&rt::find_pictures), "inputs"_a)
        .def_readonly("folder", &rt::PictureFiles::folder)
        .def(py::init<std::filesystem::path, std::vector<std::string>>(), "folder"_a, "names"_a)
        .def(
            "names_between",
            [](const rt::PictureFiles& files, std::size_t first, std::size_t end) {
                py::list names;
                for (std::size_t i = first; i < std::min(end, files.names.size()); ++i)
                    names.append(py::bytes(files.names[i]));
                return names;
            },
            "first"_a, "end"_a)
        .def("__len__", [](const rt::PictureFiles& files) { return files.names.size(); });
}

}  // namespace

void bind_runtime(py::module_& parent) {
    py::module_ module = parent.def_submodule("runtime");
    using Path = std::filesystem::path;
    bind_runtime_inputs(module);

    py::class_<rt::Detector>(module, "Detector")
        .def(py::init<std::shared_ptr<rt::Backend>, rt::Settings, const rt::ModelConfig&>(),
             "backend"_a, "settings"_a, "config"_a)
        .def_property_readonly(
            "batch", [](const rt::Detector& detector) { return *detector.settings().batch; })
        .def_property_readonly("fingerprint", &rt::fingerprint)
        .def_property_readonly(
            "warnings", [](const rt::Detector& detector) { return to_strs(detector.warnings()); });

    py::class_<rt::Frame>(module, "Frame").def(py::pickle(&state_of, &frame_from));

    py::class_<rt::Summary>(module, "Summary")
        .def_readonly("pictures", &rt::Summary::pictures)
        .def_readonly("failed", &rt::Summary::failed)
        .def_readonly("tiled", &rt::Summary::tiled)
        .def_readonly("resumed", &rt::Summary::resumed)
        .def_readonly("detections", &rt::Summary::detections)
        .def_readonly("latency_ms", &rt::Summary::latency_ms)
        .def_property_readonly("warnings",
                               [](const rt::Summary& summary) { return to_strs(summary.warnings); })
        .def("to_text", &rt::to_text);

    module.def(
        "check_against",
        [](const Path& truth, const io::InputOptions& inputs, const rt::Detector& detector,
           const rt::PictureFiles& files, bool class_agnostic, bool filtered) {
            return to_strs(rt::check_against(io::read_truth(truth, inputs), detector, files,
                                             class_agnostic, filtered));
        },
        "truth"_a, "inputs"_a, "detector"_a, "files"_a, "class_agnostic"_a, "filtered"_a);

    module.def(
        "run",
        [](rt::Detector& detector, const rt::PictureFiles& files, const py::function& read,
           const Path& output, bool restart, unsigned threads, const py::function& progress,
           const py::function& note) {
            const py::gil_scoped_release released;
            return rt::run(detector, files, reading_with(read), output,
                           reporting_to(progress, note, restart, threads));
        },
        "detector"_a, "files"_a, "read"_a, "output"_a, "restart"_a, "threads"_a, "progress"_a,
        "note"_a);

    module.def(
        "detect_files",
        [](rt::Detector& detector, const rt::PictureFiles& files, const py::function& read,
           unsigned threads) {
            const py::gil_scoped_release released;
            return rt::detect_files(detector, files, reading_with(read), threads);
        },
        "detector"_a, "files"_a, "read"_a, "threads"_a);

    module.def(
        "record",
        [](const rt::Detector& detector, const rt::PictureFiles& files, const py::function& frames,
           const Path& output, bool restart, unsigned threads, const py::function& progress,
           const py::function& note) {
            const auto next = [&](std::size_t first) {
                return frames(first).cast<std::vector<rt::Frame>>();
            };
            return rt::record(detector, files, next, output,
                              reporting_to(progress, note, restart, threads));
        },
        "detector"_a, "files"_a, "frames"_a, "output"_a, "restart"_a, "threads"_a, "progress"_a,
        "note"_a);
}

}  // namespace detmetrics::python
