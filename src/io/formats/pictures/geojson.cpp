#include "io/formats/pictures/geojson.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "detmetrics/io/georeference.hpp"
#include "io/formats/collector.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/files.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"
#include "io/parse/picture_header.hpp"

namespace detmetrics::io {
namespace {

/// An object whose points are a range of all the file's, so that those are reprojected in one call.
struct GeoFeature {
    Mark mark{};
    std::string image{};              ///< If it names one.
    std::vector<std::size_t> ends{};  ///< Where its first ring starts, and where each ends.
    bool placed = false;
};

class GeoJsonReader {
public:
    GeoJsonReader(JsonNode document, const ReadOptions& options)
        : options_(options), collector_(options) {
        if (!document["features"].is_list())
            throw Error("expected a FeatureCollection with 'features'");
        const std::vector<JsonNode> features = document["features"].items();
        label_key_ =
            key_for("label", features,
                    {"label", "class", "classname", "species", "category", "type", "name"});
        score_key_ = key_for("score", features, {"score", "confidence", "conf"});
        for (std::size_t number = 1; const JsonNode& feature : features) {
            located([&] { return concat("feature ", number); },
                    [&] { add_feature(feature, number); });
            ++number;
        }
        crs_ = document["crs"]["properties"]["name"].text();
        const auto in_degrees = [](Point point) {
            return std::abs(point.x) <= 360 && std::abs(point.y) <= 90;
        };
        if (crs_.empty() && std::ranges::all_of(points_, in_degrees)) crs_ = wgs84;
        if (crs_.empty())
            collector_.annotations().notes.emplace_back(
                "took GeoJSON to be in the pictures' own coordinates");
        for (const JsonNode& image : document["images"].items()) {
            const std::string name = image["file_name"].text();
            if (!image["failure"].given()) listed_.ids.intern(name);
            if (image["failure"].given())
                collector_.add({.name = name, .state = ImageState::failed}, "feature");
            collector_.annotations().images.complete = true;
        }
    }

    /// An object is on each picture that holds its centre.
    void place_on(const std::filesystem::path& picture, std::string name) {
        if (listed_.size() > 0) {
            const Index image = ImageFinder(listed_).find(name).image;
            if (image == none) return;
            name = listed_.name(image);
        }
        Frame frame{.name = name, .size = read_picture_header(picture).size};
        std::vector<Point> pixels = points_;
        if (!reproject(picture, crs_, Towards::pixels, pixels)) return;
        georeferenced_.push_back(name);
        for (GeoFeature& feature : features_) {
            if (!feature.image.empty() && listed_.size() > 0 && feature.image != name) continue;
            Mark mark = feature.mark;
            for (std::size_t ring = 1; ring < feature.ends.size(); ++ring) {
                const std::span part(pixels.data() + feature.ends[ring - 1],
                                     pixels.data() + feature.ends[ring]);
                if (part.size() == 1) mark.set_point(part.front());
                if (part.size() > 1) mark.add_outline({part.begin(), part.end()});
            }
            const Point centre = mark.box.centre();
            if (!(centre.x >= 0 && centre.y >= 0 && centre.x <= frame.size.width &&
                  centre.y <= frame.size.height))
                continue;
            feature.placed = true;
            frame.marks.push_back(std::move(mark));
        }
        if (!frame.marks.empty() || listed_.size() > 0) collector_.add(frame, "feature");
    }

    Annotations finish(const std::string& source, const std::filesystem::path& pictures) && {
        const auto outside =
            static_cast<std::size_t>(std::ranges::count(features_, false, &GeoFeature::placed));
        if (georeferenced_.empty())
            throw Error("there is no georeferenced picture in ", pictures.string(),
                        ". Give the orthomosaic, or its folder, with --images");
        for (const std::string& name : listed_.ids.names()) {
            if (std::ranges::count(georeferenced_, name) == 0)
                throw Error("its picture ", name, " is not in ", pictures.string(),
                            ". Give the folder with --images");
        }
        if (outside > 0 && outside == features_.size())
            throw Error("no feature lies on ", examples(georeferenced_),
                        ". Its coordinates were taken as ",
                        crs_.empty() ? "the pictures' own" : crs_, ", with x or longitude first");
        if (outside > 0)
            collector_.annotations().warnings.push_back(concat(
                source, ": left out ", counted(outside, "feature"), " that lie on no picture"));
        return std::move(collector_).finish(source);
    }

private:
    /// The property that --column names, or else the first of the `usual` ones that is there.
    [[nodiscard]] std::string key_for(std::string_view kind, const std::vector<JsonNode>& features,
                                      std::initializer_list<std::string_view> usual) const {
        std::set<std::string_view> keys;
        for (const JsonNode& feature : features) {
            for (const auto& member : feature["properties"].members()) keys.insert(member.first);
        }
        const auto named = options_.columns.find(kind);
        if (named != options_.columns.end() && keys.contains(named->second)) return named->second;
        if (named != options_.columns.end() && options_.side == Side::truth)
            throw unknown("property", named->second, keys);
        for (const std::string_view wanted : usual) {
            const auto key = std::ranges::find(keys, wanted, header_key);
            if (key != keys.end()) return std::string(*key);
        }
        return {};
    }

    void add_feature(JsonNode feature, std::size_t number) {
        GeoFeature common{.mark = {.label = std::string(unnamed_class), .record = number}};
        for (const auto& [key, value] : feature["properties"].members()) {
            if (value.text().empty()) continue;
            if (key == label_key_) {
                common.mark.label = value.text();
            } else if (key == score_key_) {
                common.mark.score = parse_number(value.text(), key);
            } else if (key == "image" && options_.side == Side::detections) {
                common.image = value.text();
            } else {
                common.mark.attributes.emplace_back(key, value.text());
            }
        }
        const std::string type = feature["geometry"]["type"].text();
        if (!is_among(type, {"Point", "MultiPoint", "Polygon", "MultiPolygon"}))
            throw Error("its geometry is ", type.empty() ? "missing" : "a " + type,
                        ", and not points or polygons");
        const JsonNode coordinates = feature["geometry"]["coordinates"];
        const bool points = type.ends_with("Point");
        const std::size_t before = features_.size();
        for (const JsonNode& part :
             type.starts_with("Multi") ? coordinates.items() : std::vector{coordinates}) {
            if (points || features_.size() == before)
                features_.emplace_back(common).ends = {points_.size()};
            // A polygon's first ring is its outline, and the others are holes.
            const std::vector<JsonNode> rings = part.items();
            const std::vector<JsonNode> positions =
                points || rings.empty() ? std::vector{part} : rings.front().items();
            if (!points && positions.size() < 3)
                throw Error("a polygon needs three corners or more");
            for (const JsonNode& position : positions) {
                const std::vector<JsonNode> numbers = position.items();
                if (numbers.size() < 2) throw Error("a position needs two numbers");
                points_.push_back({numbers[0].number(), numbers[1].number()});
            }
            features_.back().ends.push_back(points_.size());
        }
    }

    const ReadOptions& options_;
    Collector collector_;
    Images listed_;  ///< The pictures of a run, which its output names.
    std::string label_key_;
    std::string score_key_;
    std::string crs_;
    std::vector<Point> points_;
    std::vector<GeoFeature> features_;
    std::vector<std::string> georeferenced_;
};

}  // namespace

bool shows_geojson(const FileStart& file) {
    return file.extension == "geojson" ||
           (file.has_key("FeatureCollection") && file.has_key("type"));
}

Annotations read_geojson(const std::filesystem::path& path, const ReadOptions& options) {
    const Listing pictures = list_files(
        options.images.empty() ? std::filesystem::absolute(path).parent_path() : options.images);
    Annotations result;
    read_json(path.string(), read_text(path), [&](JsonNode document) {
        GeoJsonReader reader(document, options);
        for (const std::string& file : pictures.files) {
            if (is_picture(file)) reader.place_on(pictures.path_of(file), file);
        }
        result = std::move(reader).finish(path.string(), pictures.path);
    });
    return result;
}

}  // namespace detmetrics::io
