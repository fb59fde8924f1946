#include "callbacks.hpp"
#include "detmetrics/io/inputs.hpp"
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

rt::ReadPicture reading_with(const py::function& function) {
    return [read = held(function)](const std::filesystem::path& path) {
        return in_python([&] { return as_picture((*read)(path)); });
    };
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
        .def("__len__", [](const rt::Files& files) { return files.names.size(); });
    module.def("find_pictures", &rt::find_pictures, "inputs"_a);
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
            "warnings", [](const rt::Detector& detector) { return to_strs(detector.warnings()); });

    py::class_<rt::Task>(module, "Task")
        .def(py::init([](rt::Detector& detector, const py::function& read, unsigned threads) {
                 return rt::picture_task(detector, reading_with(read), threads);
             }),
             "detector"_a, "read"_a, "threads"_a, py::keep_alive<1, 2>())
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
           const rt::Files& files, bool class_agnostic, bool filtered) {
            return to_strs(rt::check_against(io::read_truth(truth, inputs), detector, files,
                                             class_agnostic, filtered));
        },
        "truth"_a, "inputs"_a, "detector"_a, "files"_a, "class_agnostic"_a, "filtered"_a);

    module.def(
        "detect_files",
        [](const rt::Task& task, const rt::Files& files) {
            std::vector<std::string> entries;
            for (const rt::NextEntries next = task.start(files);
                 entries.size() < files.names.size();) {
                for (const rt::Entry& entry : next(entries.size()))
                    entries.push_back(entry.encoded());
            }
            return entries;
        },
        "task"_a, "files"_a, py::call_guard<py::gil_scoped_release>());

    module.def(
        "run",
        [](const rt::Task& task, const rt::Files& files, const std::optional<py::function>& remote,
           const Path& output, bool restart, const py::function& progress,
           const py::function& note) {
            const auto fetch = [&](std::size_t first) {
                const py::gil_scoped_acquire gil;
                std::vector<rt::Entry> entries;
                for (const py::handle text : (*remote)(first))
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
