#include "runtime/pictures/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "detmetrics/geometry/mask.hpp"
#include "detmetrics/io/georeference.hpp"
#include "io/formats/pictures/video.hpp"
#include "report/json.hpp"
#include "runtime/model/provenance.hpp"

namespace detmetrics::runtime {
namespace {

using report::Json;

constexpr int coco_output_version = 1;

std::string coco_annotation(const Detection& found, Size size, const Detector& detector) {
    const auto& [box, score, label, mask] = found;
    std::string shape =
        detector.model().family == Family::heatmap
            ? fmt::format(R"("point":[{:.3f},{:.3f}])", box.centre().x, box.centre().y)
            : fmt::format(R"("bbox":[{:.2f},{:.2f},{:.2f},{:.2f}],"area":{:.2f},"iscrowd":0)",
                          box.x, box.y, box.width, box.height, box.width * box.height);
    if (detector.settings().masks) {
        shape += fmt::format(
            R"(,"segmentation":{{"size":[{},{}],"counts":{}}})", size.height, size.width,
            report::one_line(Mask::from_runs(size.height, size.width, mask).counts()));
    }
    return fmt::format(R"({{"category_id":{},{},"score":{}}})", label, shape, score);
}

/// Ten decimals of a degree are a hundredth of a millimetre.
std::vector<std::string> geojson_features(const std::string& name, const Frame& frame,
                                          const Model& model,
                                          const std::filesystem::path& picture) {
    const bool points = model.family == Family::heatmap;
    std::vector<Point> corners;
    for (const Detection& found : frame.detections) {
        const Box& box = found.box;
        // Anticlockwise on the ground, as RFC 7946 asks of an outer ring.
        if (points) corners.push_back(box.centre());
        if (!points)
            corners.insert(corners.end(), {{box.x, box.y},
                                           {box.x, box.bottom()},
                                           {box.right(), box.bottom()},
                                           {box.right(), box.y}});
    }
    if (!corners.empty()) io::reproject(picture, io::wgs84, io::Towards::map, corners);
    const auto place = [&](std::size_t i) {
        return fmt::format("[{:.10f},{:.10f}]", corners[i].x, corners[i].y);
    };
    std::vector<std::string> features;
    for (const Detection& found : frame.detections) {
        const std::size_t i = features.size() * (points ? 1 : 4);
        const std::string geometry =
            points ? concat(R"("Point","coordinates":)", place(i))
                   : fmt::format(R"("Polygon","coordinates":[[{0},{1},{2},{3},{0}]])", place(i),
                                 place(i + 1), place(i + 2), place(i + 3));
        const std::string label =
            model.classes.empty() ? concat(found.label) : model.classes[found.label];
        features.push_back(fmt::format(
            R"({{"type":"Feature","geometry":{{"type":{}}},"properties":{{"label":{},"score":{},"image":{}}}}})",
            geometry, report::one_line(label), found.score, report::one_line(name)));
    }
    return features;
}

}  // namespace

Entry picture_entry(const Decoded& source, const Frame& frame, const Detector& detector,
                    const std::filesystem::path& georeferenced) {
    // A video that cannot be read goes by its own name, and stands for the frames that it lacks.
    const bool video = io::is_video(source.file);
    const std::string whole = video ? io::video_name(source.file) : source.file;
    const std::string name = source.frame ? io::video_frame(whole, *source.frame).name : whole;
    const auto [width, height] = frame.size;
    Json image{{"file_name", name}};
    if (width > 0) image.update({{"width", width}, {"height", height}});
    if (video) image["video"] = whole;
    if (source.frame) image["frame"] = *source.frame;
    if (!frame.failure.empty()) image["failure"] = frame.failure;
    const auto& [decode, preprocess, inference, postprocess] = frame.timing;
    Entry entry{.input = report::one_line(image),
                .tallies = {.tiles = frame.tiles,
                            .capped = frame.capped,
                            .ms = {static_cast<float>(decode), static_cast<float>(preprocess),
                                   static_cast<float>(inference), static_cast<float>(postprocess)},
                            .failure = frame.failure}};
    if (!georeferenced.empty())
        entry.detections = geojson_features(name, frame, detector.model(), georeferenced);
    for (const Detection& found : frame.detections) {
        if (georeferenced.empty())
            entry.detections.push_back(coco_annotation(found, frame.size, detector));
        entry.tallies.classes = std::max<std::size_t>(entry.tallies.classes, found.label + 1);
    }
    if (frame.tiles > 0 && !detector.settings().tile) {
        entry.note = concat(
            name, " (", width, 'x', height, ") was cut into ", counted(frame.tiles, "tile"),
            " so that no small animal is lost, as others like it will be. --tile 0 turns that off");
    }
    return entry;
}

std::string coco_members(const Detector& detector, const Summary& summary, std::size_t seen) {
    Json info{{"format", "detmetrics.detections"}, {"version", coco_output_version}};
    info.update(provenance(detector));
    for (const auto& [name, value] : summary.latency_ms) info["latency_ms"][name] = value;
    const Model& model = detector.model();
    const std::vector<Index> all =
        every_row(std::max({model.classes.size(), model.head.classes, seen}));
    Json categories = Json::array();
    for (const Index label : detector.only().empty() ? all : detector.only()) {
        if (model.classes.empty()) {
            categories.push_back({{"id", label}});
        } else if (!model.classes[label].empty()) {
            categories.push_back({{"id", label}, {"name", model.classes[label]}});
        }
    }
    return concat(R"("info":)", report::one_line(info),
                  ",\n\"categories\":", report::one_line(categories));
}

}  // namespace detmetrics::runtime
