// COCO JSON: a dataset with `images`, `annotations` and `categories`, or a bare list of results.
#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/shape.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/pictures/camera_traps.hpp"
#include "io/formats/pictures/coco_records.hpp"
#include "io/join/image_finder.hpp"

namespace detmetrics::io {
namespace {

class CocoReader {
public:
    CocoReader(JsonFile& json, const ReadOptions& options)
        : json_(json), options_(options), side_(options.side) {}

    Annotations read() && {
        if (json_.peek() == '[') {
            read_objects(side_ == Side::truth ? "annotation" : "detection");
            take_file_names();
        } else {
            read_dataset();
        }
        json_.finish();
        scale_relative_boxes();
        result_.doubts.box_format = BoxFormat::xywh;
        result_.doubts.names_its_classes = !result_.classes.meanings.unused();
        if (options_.format == "coco-camera-traps" ||
            (options_.format != "coco" && looks_like_camera_traps(result_, boxless_))) {
            apply_camera_trap_rules(result_, boxless_);
        } else if (!boxless_.empty()) {
            throw Error(json_.file().name(), ", annotation ", boxless_[0].record,
                        ": 'bbox' is missing");
        }
        return std::move(result_);
    }

private:
    void read_dataset() {
        bool has_objects = false;
        bool has_classes = false;
        json_.members([&](const std::string& key) {
            if (key == "images") {
                result_.images.complete = true;
                json_.records<ImageRecord>("image", parse_image,
                                           [this](const auto& record) { add_image(record); });
            } else if (key == "categories") {
                json_.records<CategoryRecord>("category", parse_category, [&](const auto& record) {
                    has_classes = true;
                    add_class(record);
                });
            } else if (key == "annotations") {
                has_objects = true;
                read_objects("annotation");
            } else if (key == "info") {
                read_info();
            } else {
                json_.skip();
            }
        });
        if (!has_objects)
            throw Error(json_.file().name(),
                        ": there is no 'annotations' list, so this is not a COCO file");
        const Objects& objects = result_.objects;
        if (result_.images.complete)
            require_listed(objects.image, listed_images_, result_.images.ids, "image_id", "images");
        if (has_classes)
            require_listed(objects.label, listed_classes_, result_.classes, "category_id",
                           "categories");
    }

    /// Ultralytics gives each result its `file_name`, and for an id only the stem of that.
    void take_file_names() {
        Objects& objects = result_.objects;
        const auto field = objects.attributes.extract("file_name");
        if (field.empty()) return;
        const Factor& files = field.mapped();
        Images images;
        Dictionary names;
        bool stems = true;
        for (Index row = 0; row < objects.size(); ++row) {
            const std::string& id = result_.images.ids[objects.image[row]];
            objects.image[row] = names.intern(files[row].empty() ? id : files[row]);
            if (objects.image[row] < images.size()) continue;
            const std::string_view stem = without_extension(file_name_of(files[row]));
            stems = stems && (stem == id || (to_number(id) && to_number(id) == to_number(stem)));
            std::string own = id;
            while (images.ids.find(own) != none) own += '\'';
            images.file.set(images.ids.intern(own), std::string(files[row]));
        }
        result_.images.table() = std::move(images);
        if (stems && options_.format.empty() && result_.classes.find("0") == none)
            result_.format = "ultralytics";
    }

    /// What `detmetrics run` records. Other files' `info` is passed over.
    void read_info() {
        simdjson::dom::parser parser;
        const auto info = parser.parse(json_.text());
        std::string_view format;
        if (info["format"].get(format) != simdjson::SUCCESS || format != "detmetrics.detections")
            return;
        std::int64_t version = 0;
        if (info["version"].get(version) != simdjson::SUCCESS || version != 1) {
            throw Error(json_.file().name(), ": this release reads version 1 of the format, not ",
                        version, ". Upgrade detmetrics");
        }
        result_.doubts.skips_frames = info["settings"]["every"].is_number();
        simdjson::dom::object latency;
        if (info["latency_ms"].get(latency) != simdjson::SUCCESS) return;
        for (const auto [name, value] : latency) {
            if (value.is_number())
                result_.latency_ms.emplace_back(name, value.get_double().value());
        }
    }

    void read_objects(std::string_view noun) {
        // No record is much shorter than this, and memory that is reserved but not used costs
        // nothing.
        result_.objects.reserve(json_.file().size() / 64, side_ == Side::detections);
        json_.records<ObjectRecord>(noun, ObjectParser(options_),
                                    [this](const auto& record) { add_object(record); });
    }

    void add_object(const ObjectRecord& record) {
        Objects& objects = result_.objects;
        const Index image = image_number_(record.image);
        const Index label = class_number_(record.category);
        if (!record.box) {
            if (side_ == Side::detections) throw Error("'bbox' is missing");
            return boxless_.push_back({image, label, objects.size() + boxless_.size() + 1});
        }
        const auto score = side_ == Side::detections ? record.score : std::nullopt;
        const Index row = record.point
                              ? add_shape(objects, image, label, record.box->centre(), score)
                              : add_shape(objects, image, label, *record.box, score);
        if (!record.attributes.empty()) record.attributes.store(objects.attributes, row);
        if (record.outline) objects.outline.set(row, record.outline);
        if (!record.drawn.empty()) objects.drawn.set(row, record.drawn);
        if (*record.box == Box{} && !record.point) ++result_.doubts.zero_boxes;
        if (record.relative) relative_.push_back(row);
        if (!record.outline && record.drawn.empty() && (record.segmented || record.posed))
            ++result_.objects.outlines_dropped;
        if (record.area >= 0) objects.stated_area.set(row, record.area);
        if (side_ == Side::detections) return;
        result_.objects.had_scores =
            result_.objects.had_scores ||
            (record.score && (record.score < 1 || !result_.images.complete));
        objects.role.set(row, record.role);
    }

    void scale_relative_boxes() {
        Objects& objects = result_.objects;
        result_.objects.normalised = !relative_.empty() && relative_.size() == objects.size();
        if (result_.objects.normalised) return;
        for (const Index row : relative_) {
            const ImageSize size = result_.images.pixels[objects.image[row]];
            if (!size.known()) {
                throw Error(json_.file().name(),
                            ": 'bbox_relative' beside 'bbox' needs the size of ",
                            result_.images.name(objects.image[row]));
            }
            objects.box[row] = size.in_pixels(objects.box[row]);
        }
    }

    void add_image(const ImageRecord& record) {
        Images& images = result_.images;
        const Index image = image_number_(record.id);
        if (listed_images_[image] != 0 && images.file[image] != record.file) {
            throw Error("the id ", images.ids[image], " is that of both ", images.file[image],
                        " and ", record.file);
        }
        listed_images_.set(image, 1);
        images.file.set(image, std::string(record.file));
        images.pixels.set(image, record.size);
        if (record.failed) images.state.set(image, ImageState::failed);
        record.conditions.store(images.conditions, image);
    }

    void add_class(const CategoryRecord& record) {
        const Index label = class_number_(record.id);
        if (listed_classes_[label] != 0 && result_.classes.meanings[label] != record.name) {
            throw Error("the id ", result_.classes[label], " is that of both ",
                        result_.classes.meanings[label], " and ", record.name);
        }
        listed_classes_.set(label, 1);
        result_.classes.meanings.set(label, std::string(record.name));
    }

    void require_listed(const std::vector<Index>& used, const OptionalColumn<char>& listed,
                        const Dictionary& ids, std::string_view field,
                        std::string_view list) const {
        const auto stray =
            std::ranges::find_if(used, [&](Index number) { return listed[number] == 0; });
        if (stray == used.end()) return;
        throw Error(json_.file().name(), ", annotation ", stray - used.begin() + 1, ": ", field,
                    ' ', ids[*stray], " is not in '", list, "'");
    }

    JsonFile& json_;
    const ReadOptions& options_;
    Side side_;
    Annotations result_{.images = {{}, true}, .classes = {{}, true}};  // With ids and numbers.
    IdCache image_number_{result_.images.ids};
    IdCache class_number_{result_.classes};
    OptionalColumn<char> listed_images_;
    OptionalColumn<char> listed_classes_;
    std::vector<BoxlessLabel> boxless_;
    std::vector<Index> relative_;
};

}  // namespace

Annotations read_coco(const std::filesystem::path& path, const ReadOptions& options) {
    JsonFile json(path, options.threads);
    return CocoReader(json, options).read();
}

Annotations read_coco_text(const std::string& name, std::string_view text,
                           const ReadOptions& options) {
    JsonFile json(name, text, options.threads);
    return CocoReader(json, options).read();
}

}  // namespace detmetrics::io
