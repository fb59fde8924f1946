#include "callbacks.hpp"
#include "detmetrics/io/georeference.hpp"
#include "detmetrics/io/inputs.hpp"
#include "io/formats/pictures/video.hpp"
#include "runtime/model/device.hpp"
#include "runtime/model/onnx_graph.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::python {
namespace {

namespace rt = runtime;

/// Any function from a list of arrays to a dict of arrays. Float arrays cross without a copy.
class PythonBackend final : public rt::Backend {
public:
    PythonBackend(rt::Signature signature, const py::function& function)
        : signature_(std::move(signature)), function_(held(function)) {}

    [[nodiscard]] const rt::Signature& signature() const override { return signature_; }

    void run_on(const rt::Device& device, bool by_onnx_runtime) {
        signature_.device = device.kind;
        signature_.tf32 = device.tf32;
        if (by_onnx_runtime) signature_.providers = device.providers(signature_.sha256);
    }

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

/// `read(path)` gives pixels, or a mosaic with `width`, `height` and `read(window, size)`.
rt::ReadPicture reading_with(const py::function& function) {
    return [read = held(function)](const std::filesystem::path& path) {
        return in_python([&]() -> rt::Picture {
            const py::object found = (*read)(path);
            if (py::isinstance<py::array>(found)) return as_picture(found);
            const auto window = [mosaic = held(found)](const rt::Window& part, rt::Size size) {
                return in_python([&] {
                    return as_picture(mosaic->attr("read")(
                        std::array{part.x, part.y, part.size.width, part.size.height},
                        std::array{size.width, size.height}));
                });
            };
            return {.width = found.attr("width").cast<int>(),
                    .height = found.attr("height").cast<int>(),
                    .read_window = window};
        });
    };
}

/// `read(path, done)` gives an iterator over numbers and pixels.
rt::ReadVideo playing_with(const py::function& function) {
    return [read = held(function)](const std::filesystem::path& path, std::size_t done) {
        return [frames = in_python([&] { return held((*read)(path, done)); })] {
            return in_python([&]() -> std::optional<rt::VideoFrame> {
                const py::tuple frame = next_or_empty(*frames);
                if (frame.empty()) return std::nullopt;
                return rt::VideoFrame{frame[0].cast<Index>(), as_picture(py::object(frame[1]))};
            });
        };
    };
}

bool by_rasterio(const std::filesystem::path& picture, std::string_view crs, io::Towards towards,
                 std::span<Point> points) {
    return in_python([&] {
        const py::array_t<double> view({std::ssize(points), py::ssize_t{2}},
                                       points.empty() ? nullptr : &points.front().x, py::none());
        return py::module_::import("detmetrics.media.rasters")
            .attr("reproject")(picture, crs, towards == io::Towards::pixels, view)
            .cast<bool>();
    });
}

void bind_backends(py::module_& module) {
    py::class_<rt::Device>(module, "Device")
        .def(py::init<std::string_view, bool>(), "text"_a, "tf32"_a)
        .def_readonly("kind", &rt::Device::kind)
        .def_readonly("number", &rt::Device::number)
        .def_readonly("tf32", &rt::Device::tf32)
        .def("providers", &rt::Device::providers, "sha256"_a)
        .def("prepare", &rt::Device::prepare, "sha256"_a);
    py::class_<rt::OnnxGraph>(module, "OnnxGraph")
        .def(py::init<std::filesystem::path>(), "path"_a)
        .def_readonly("weight_files", &rt::OnnxGraph::weight_files)
        .def_readonly("metadata", &rt::OnnxGraph::metadata);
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
            "run_on",
            [](rt::Backend& backend, const rt::Device& device, bool by_onnx_runtime) {
                dynamic_cast<PythonBackend&>(backend).run_on(device, by_onnx_runtime);
            },
            "device"_a, "by_onnx_runtime"_a);
}

void bind_runtime_inputs(py::module_& module) {
    py::class_<rt::ModelConfig>(module, "ModelConfig")
        .def(py::init())
        .def("fill_from", py::overload_cast<std::string_view>(&rt::ModelConfig::fill_from),
             "json"_a)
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
        .def_readwrite("every", &rt::Settings::every)
        .def_readwrite("pixel_range", &rt::Settings::pixel_range)
        .def_readwrite("map", &rt::Settings::map);
    py::class_<rt::Scoring>(module, "Scoring")
        .def(py::init<ClassMap, bool, bool, bool>(), "map"_a, "class_agnostic"_a, "skips_not_run"_a,
             "allows_unlabelled"_a);
    py::class_<rt::Files>(module, "Files")
        .def_readonly("folder", &rt::Files::folder)
        .def(py::init<std::filesystem::path, std::vector<std::string>>(), "folder"_a, "names"_a)
        .def(
            "names_between",
            [](const rt::Files& files, std::size_t first, std::size_t end) {
                py::list names;
                for (std::size_t i = first; i < std::min(end, files.names.size()); ++i)
                    names.append(py::bytes(files.names[i]));
                return names;
            },
            "first"_a, "end"_a)
        .def_property_readonly(
            "videos",
            [](const rt::Files& files) { return std::ranges::count_if(files.names, io::is_video); })
        .def("__len__", [](const rt::Files& files) { return files.names.size(); });
    module.def("find_pictures", &rt::find_pictures, "inputs"_a);
}

}  // namespace

void bind_runtime(py::module_& parent) {
    py::module_ module = parent.def_submodule("runtime");
    using Path = std::filesystem::path;
    io::reprojection = by_rasterio;
    bind_backends(module);
    bind_runtime_inputs(module);

    py::class_<rt::Detector>(module, "Detector")
        .def(py::init<std::shared_ptr<rt::Backend>, rt::Settings, const rt::ModelConfig&>(),
             "backend"_a, "settings"_a, "config"_a)
        .def_property_readonly("bands",
                               [](const rt::Detector& detector) { return detector.model().bands; })
        .def_property_readonly(
            "warnings", [](const rt::Detector& detector) { return to_strs(detector.warnings()); });

    py::class_<rt::Task>(module, "Task")
        .def(py::init([](rt::Detector& detector, const py::function& read,
                         const py::function& read_video, const Path& output, unsigned threads) {
                 return rt::picture_task(detector, reading_with(read), playing_with(read_video),
                                         output, threads);
             }),
             "detector"_a, "read"_a, "read_video"_a, "output"_a, "threads"_a,
             py::keep_alive<1, 2>())
        .def_readonly("noun", &rt::Task::noun)
        .def_readonly("batch", &rt::Task::batch)
        .def_property_readonly("fingerprint", &rt::fingerprint);

    py::class_<rt::Summary>(module, "Summary")
        .def_readonly("pictures", &rt::Summary::pictures)
        .def_readonly("failed", &rt::Summary::failed)
        .def_readonly("tiled", &rt::Summary::tiled)
        .def_readonly("resumed", &rt::Summary::resumed)
        .def_readonly("detections", &rt::Summary::detections)
        .def_readonly("seconds", &rt::Summary::seconds)
        .def_property_readonly("failures",
                               [](const rt::Summary& summary) {
                                   py::dict failures;
                                   for (const auto& [file, reason] : summary.failures)
                                       failures[to_str(file)] = to_str(reason);
                                   return failures;
                               })
        .def_readonly("latency_ms", &rt::Summary::latency_ms)
        .def_property_readonly("warnings",
                               [](const rt::Summary& summary) { return to_strs(summary.warnings); })
        .def("to_text", &rt::to_text);

    module.def(
        "check_against",
        [](const Path& truth, const io::InputOptions& inputs, const rt::Detector& detector,
           const rt::Files& files, const rt::Scoring& scoring) {
            return to_strs(
                rt::check_against(io::read_truth(truth, inputs), detector, files, scoring));
        },
        "truth"_a, "inputs"_a, "detector"_a, "files"_a, "scoring"_a);

    module.def(
        "detect_files",
        [](const rt::Task& task, const rt::Files& files, std::size_t first,
           std::size_t frames_done) {
            std::vector<std::string> entries;
            const rt::NextEntries next = task.start(files);
            for (rt::Position at{first, frames_done}; at.file < files.names.size();) {
                for (const rt::Entry& entry : next(at)) {
                    entries.push_back(entry.encoded());
                    at.pass(entry.tallies);
                }
            }
            return entries;
        },
        "task"_a, "files"_a, "first"_a, "frames_done"_a, py::call_guard<py::gil_scoped_release>());

    module.def(
        "run",
        [](const rt::Task& task, const rt::Files& files, const std::optional<py::function>& remote,
           const Path& output, bool restart, const py::function& progress,
           const py::function& note) {
            const auto fetch = [&](rt::Position from) {
                const py::gil_scoped_acquire gil;
                std::vector<rt::Entry> entries;
                for (const py::handle text : (*remote)(from.file, from.frames))
                    entries.push_back(rt::Entry::decoded(text.cast<std::string_view>()));
                return entries;
            };
            const py::gil_scoped_release released;
            return rt::record(
                task, files, remote ? fetch : task.start(files), output,
                {.restart = restart,
                 .progress = [&](std::size_t done) { in_python([&] { progress(done); }); },
                 .note = [&](const std::string& fact) { in_python([&] { note(to_str(fact)); }); }});
        },
        "task"_a, "files"_a, "remote"_a, "output"_a, "restart"_a, "progress"_a, "note"_a);
}

}  // namespace detmetrics::python
