// One libFuzzer target for every parser. An input is a line that names a target, then its bytes.
// Error is the only way in which a parser may fail. tests/fuzz/run builds and runs this.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "detmetrics/evaluate.hpp"
#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/io/baseline.hpp"
#include "detmetrics/io/decisions.hpp"
#include "detmetrics/io/evaluate.hpp"
#include "detmetrics/io/georeference.hpp"
#include "detmetrics/report/report.hpp"
#include "detmetrics/runtime/model.hpp"
#include "io/metadata/class_scores.hpp"
#include "io/parse/picture_header.hpp"
#include "runtime/model/onnx_graph.hpp"

namespace detmetrics {
namespace {

namespace fs = std::filesystem;

fs::path saved(const fs::path& path, std::string_view bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
}

/// What seeds.py puts beside the inputs, for the parsers that need a second file.
const fs::path labels = "labels.csv";
const fs::path sounds = "sounds.csv";
const fs::path numbered = "numbered";

Result scored(const fs::path& path, const io::InputOptions& inputs = {}) {
    Result result = io::evaluate(path, path, {.threads = 1}, inputs);
    report::to_text(result);
    report::to_json(result);
    return result;
}

using Target = std::function<void(std::string_view)>;

Target file(const fs::path& name, std::optional<ShapeKind> shape = {}) {
    return [=](std::string_view bytes) { scored(saved(name, bytes), {.shape = shape}); };
}

Target folder(const fs::path& name, std::optional<ShapeKind> shape = {}) {
    return
        [=](std::string_view bytes) { scored(saved(name, bytes).parent_path(), {.shape = shape}); };
}

Target beside(const fs::path& path, auto option, const fs::path& name) {
    return [=](std::string_view bytes) {
        io::InputOptions inputs;
        inputs.*option = saved(name, bytes);
        scored(path, inputs);
    };
}

void run_lengths(std::string_view bytes) {
    const Mask mask(12, 9, std::string(bytes));
    if (area(mask | mask) != area(mask & mask)) __builtin_trap();
}

std::map<std::string, Target, std::less<>> targets() {
    return {
        {"json", file("in/a.json")},
        {"mask", file("in/a.json", ShapeKind::mask)},
        {"polygon", file("in/a.json", ShapeKind::polygon)},
        {"keypoints", file("in/a.json", ShapeKind::keypoints)},
        {"csv", file("in/a.csv")},
        {"xml", file("in/a.xml")},
        {"txt", file("in/a.txt")},
        {"rttm", file("in/a.rttm")},
        {"labelme", folder("labelme/a.json", ShapeKind::polygon)},
        {"voc", folder("voc/a.xml")},
        {"yolo", folder("yolo/a.txt")},
        {"yaml", beside(numbered, &io::InputOptions::classes, "in/data.yaml")},
        {"names", beside(numbered, &io::InputOptions::classes, "in/classes.txt")},
        {"conditions", beside(labels, &io::InputOptions::conditions, "in/plots.csv")},
        {"uem", beside(sounds, &io::InputOptions::uem, "in/all.uem")},
        {"hawkears", file("in/a_scores.txt")},
        {"mot", file("in/gt.txt")},
        {"dota", file("in/Task1_ship.txt", ShapeKind::polygon)},
        {"wkt", file("in/a.csv", ShapeKind::polygon)},
        {"observations", folder("camtrap/observations.csv")},
        {"taxonomy", beside(labels, &io::InputOptions::taxonomy, "in/taxa.csv")},
        {"class_scores",
         [](std::string_view bytes) { io::read_class_scores(saved("in/scores.csv", bytes)); }},
        {"geojson",
         [](std::string_view bytes) {
             io::reprojection = [](const fs::path&, std::string_view, io::Towards,
                                   std::span<Point>) { return true; };
             scored(saved("in/a.geojson", bytes), {.images = "mosaic"});
         }},
        {"judged", [](std::string_view bytes) { io::read_judgements(saved("in/a.csv", bytes)); }},
        {"counted",
         [](std::string_view bytes) {
             io::estimate(saved("in/a.csv", bytes), fs::path("survey.csv"),
                          {.score = 0.5, .threads = 1});
         }},
        {"onnx",
         [](std::string_view bytes) { const runtime::OnnxGraph graph(saved("in/a.onnx", bytes)); }},
        {"rle", run_lengths},
        {"picture",
         [](std::string_view bytes) { io::read_picture_header(saved("in/a.jpg", bytes)); }},
        {"model", [](std::string_view bytes) { runtime::ModelConfig().fill_from(bytes); }},
        {"score", [](std::string_view bytes) { ScoreRule::parse(bytes); }},
        {"baseline",
         [](std::string_view bytes) {
             io::read_baseline(saved("in/a.json", bytes), scored(labels), {.threads = 1});
         }},
    };
}

}  // namespace
}  // namespace detmetrics

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto targets = detmetrics::targets();
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const std::size_t end = input.find('\n');
    const auto target = targets.find(input.substr(0, end));
    if (target == targets.end() || end == std::string_view::npos) return -1;
    try {
        target->second(input.substr(end + 1));
    } catch (const detmetrics::Error&) {
        return 0;
    }
    return 0;
}
