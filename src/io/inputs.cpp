#include "detmetrics/io/inputs.hpp"

#include <array>
#include <string_view>

#include "detmetrics/geometry/point.hpp"

namespace detmetrics::io {
namespace {

enum class ShapeName : std::uint8_t { box, point };
constexpr std::array<std::string_view, 2> shape_names{"box", "point"};

Annotations read_side(const std::filesystem::path& path, const ReadOptions& options,
                      std::string_view shape) {
    if (shape.empty()) return read(path, options);
    const auto wanted = parse_enum<ShapeName>("shape", shape, shape_names);
    Annotations side = read(path, options);
    Objects& objects = side.objects;
    if (wanted == ShapeName::box && objects.points)
        throw Error(side.source, ": it holds points, but the shape is box");
    if (wanted == ShapeName::point) {
        // Regions keep their extent, and sizes stay known, where the truth has boxes.
        if (options.side == Side::truth) return side;
        for (Box& box : objects.box) box = bounds(box.centre());
        objects.points = true;
    }
    return side;
}

}  // namespace

Annotations read_truth(const std::filesystem::path& path, const InputOptions& inputs,
                       unsigned threads) {
    return read_side(path, {Side::truth, inputs.truth_format, inputs.classes, threads},
                     inputs.shape);
}

Annotations read_detections(const std::filesystem::path& path, const InputOptions& inputs,
                            unsigned threads) {
    return read_side(path, {Side::detections, inputs.detections_format, inputs.classes, threads},
                     inputs.shape);
}

}  // namespace detmetrics::io
