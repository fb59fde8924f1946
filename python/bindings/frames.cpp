#include "frames.hpp"

#include <algorithm>

namespace detmetrics::python {
namespace {

/// Takes the entries of one side that are NumPy arrays of numbers, and returns how many it took:
/// none, unless `boxes` and `labels` are among them and all have a row for each object.
std::size_t take_plain_arrays(const py::dict& given, std::span<const std::string_view> columns,
                              Arrays& arrays) {
    py::ssize_t rows = -1;
    std::size_t required = 0;
    for (const auto [key, value] : given) {
        if (!py::isinstance<py::str>(key) || !py::isinstance<py::array>(value)) continue;
        const auto name = key.cast<std::string_view>();
        const auto array = py::reinterpret_borrow<py::array>(value);
        const bool boxes = name == "boxes";
        const bool fits = boxes ? array.ndim() == 2 && array.shape(1) == 4 : array.ndim() == 1;
        if (!fits || std::string_view("biuf").find(array.dtype().kind()) == not_found ||
            (rows >= 0 && array.shape(0) != rows))
            return 0;
        rows = array.shape(0);
        const Numbers numbers =
            py::array_t<double, py::array::c_style | py::array::forcecast>(array);
        if (boxes) arrays.shapes = numbers;
        if (name == "labels") arrays.labels = numbers;
        if (boxes || name == "labels") ++required;
        if (std::ranges::count(columns, name) > 0) arrays.numbers.emplace(name, numbers);
    }
    return required == 2 ? required + arrays.numbers.size() : 0;
}

/// The commonest input, read with no Python for each key. Nothing if the dicts hold anything
/// else, or anything amiss: arrays.py then reads them, or says what is wrong.
std::optional<Frame> plain_frame(const py::object& prediction, const py::object& target,
                                 std::string_view box_format) {
    if (!PyDict_CheckExact(prediction.ptr()) || !PyDict_CheckExact(target.ptr())) return {};
    const py::dict found = prediction;
    const py::dict wanted = target;
    // An empty list costs nothing, where an empty NumPy array would.
    const Arrays blank{
        .shapes = std::vector<Outlined>(),
        .format = parse_enum<BoxFormat>("box format", box_format, names_of<BoxFormat>),
        .labels = Texts()};
    Frame frame{.truths = blank, .detections = blank};
    constexpr std::array<std::string_view, 1> scores{"scores"};
    constexpr std::array<std::string_view, 4> facts{"area", "iscrowd", "ignore", "difficult"};
    if (found.empty() || take_plain_arrays(found, scores, frame.detections) != found.size())
        return {};
    const std::size_t arrays = take_plain_arrays(wanted, facts, frame.truths);
    std::size_t taken = arrays;
    for (const auto [key, value] : wanted) {
        if (!PyLong_CheckExact(value.ptr()) || !py::isinstance<py::str>(key)) continue;
        const auto name = key.cast<std::string_view>();
        if (name == "image_id") {
            frame.id = py::str(value);
        } else if (name == "width" || name == "height") {
            (name == "width" ? frame.size.first : frame.size.second) = value.cast<double>();
        } else {
            return {};
        }
        ++taken;
    }
    if (arrays == 0 || taken != wanted.size()) return {};
    return frame;
}

}  // namespace

void bind_frames(py::module_& module) {
    py::class_<Arrays>(module, "Arrays")
        .def(py::init([](decltype(Arrays::shapes) shapes, std::string_view box_format,
                         std::pair<double, double> scale, decltype(Arrays::labels) labels,
                         decltype(Arrays::numbers) numbers,
                         decltype(Arrays::attributes) attributes) {
                 return Arrays{std::move(shapes),
                               parse_enum<BoxFormat>("box format", box_format, names_of<BoxFormat>),
                               scale,
                               std::move(labels),
                               std::move(numbers),
                               std::move(attributes)};
             }),
             "shapes"_a, "box_format"_a, "scale"_a, "labels"_a, "numbers"_a, "attributes"_a);
    py::class_<Frame>(module, "Frame")
        .def(py::init<std::optional<std::string>, std::pair<double, double>, std::optional<double>,
                      Properties, Arrays, Arrays>(),
             "id"_a, "size"_a, "duration"_a, "conditions"_a, "truths"_a, "detections"_a);
    module.def("plain_frame", &plain_frame, "prediction"_a, "target"_a, "box_format"_a);
}

}  // namespace detmetrics::python
