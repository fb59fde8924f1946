// COCO JSON: a dataset with `images`, `annotations` and `categories`, or a bare list of results.
#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/shape.hpp"
#include "io/formats.hpp"
#include "io/json_file.hpp"
#include "io/json_values.hpp"

namespace detmetrics::io {
namespace {

struct ObjectRecord {
    JsonId image;
    JsonId category;
    std::optional<Box> box;
    std::optional<double> score;
    double area = -1;
    Role role = Role::object;
    bool point = false;
    ExtraFields attributes;
};

struct ImageRecord {
    JsonId id;
    std::string_view file;
    ImageSize size;
    bool failed = false;
    ExtraFields conditions;
};

struct CategoryRecord {
    JsonId id;
    std::string_view name;
};

/// Compares with the key as it stands in the file, which costs no copy.
bool is(json::field& field, std::string_view key) { return field.key().unsafe_is_equal(key); }

[[gnu::noinline]] void parse_rare_field(json::field& field, ObjectRecord& record) {
    json::value& value = field.value();
    if (is(field, "segmentation") || is(field, "id") || is_null(value)) return;
    if (is(field, "area")) {
        record.area = number(value, "area");
    } else if (is(field, "iscrowd")) {
        if (flag(value, "iscrowd")) record.role = Role::crowd;
    } else if (is(field, "ignore")) {
        if (flag(value, "ignore") && record.role != Role::crowd) record.role = Role::ignore;
    } else if (is(field, "point")) {
        const auto [x, y] = numbers<2>(value, "point");
        record.point = !record.box;
        if (record.point) record.box = bounds(Point{x, y});
    } else if (is(field, "confidence") || is(field, "conf")) {
        if (!record.score) record.score = number(value, "confidence");
    } else {
        record.attributes.add(field);
    }
}

void parse_object(json::object& object, ObjectRecord& record) {
    for (json::field field : object) {
        if (is(field, "image_id")) {
            record.image = JsonId(field.value());
        } else if (is(field, "category_id")) {
            record.category = JsonId(field.value());
        } else if (is(field, "bbox")) {
            const auto [x, y, width, height] = numbers<4>(field.value(), "bbox");
            record.box = {x, y, width, height};
            record.point = false;
        } else if (is(field, "score") && !is_null(field.value())) {
            record.score = number(field.value(), "score");
        } else {
            parse_rare_field(field, record);
        }
    }
    if (!record.image.given()) throw Error("'image_id' is missing");
    if (!record.category.given()) throw Error("'category_id' is missing");
    if (!record.box) throw Error("'bbox' is missing");
}

void parse_image(json::object& object, ImageRecord& record) {
    for (json::field field : object) {
        json::value& value = field.value();
        if (is_null(value) || is(field, "coco_url") || is(field, "flickr_url")) continue;
        if (is(field, "id")) {
            record.id = JsonId(value);
        } else if (is(field, "file_name")) {
            record.file = scalar_text(value);
        } else if (is(field, "width")) {
            record.size.width = number(value, "width");
        } else if (is(field, "height")) {
            record.size.height = number(value, "height");
        } else if (is(field, "failure")) {
            record.failed = true;
        } else {
            record.conditions.add(field);
        }
    }
    if (!record.id.given()) throw Error("'id' is missing");
}

void parse_category(json::object& object, CategoryRecord& record) {
    for (json::field field : object) {
        if (is(field, "id")) record.id = JsonId(field.value());
        if (is(field, "name")) record.name = trimmed(scalar_text(field.value()));
    }
    if (!record.id.given()) throw Error("'id' is missing");
}

class CocoReader {
public:
    CocoReader(const std::filesystem::path& path, const ReadOptions& options)
        : json_(path, options.threads), side_(options.side) {}

    Annotations read() && {
        if (json_.peek() == '[') {
            read_objects(side_ == Side::truth ? "annotation" : "detection");
            if (side_ == Side::truth && scored_truth_) {
                throw Error(json_.file().name(),
                            ": this is a list of detections with scores. The truth comes first, "
                            "then the detections");
            }
        } else {
            read_dataset();
        }
        json_.finish();
        return std::move(result_);
    }

private:
    void read_dataset() {
        bool has_objects = false;
        bool has_classes = false;
        json_.members([&](const std::string& key) {
            if (key == "images") {
                result_.lists_images = true;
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
        if (result_.lists_images)
            require_listed(objects.image, listed_images_, result_.images.ids, "image_id", "images");
        if (has_classes)
            require_listed(objects.label, listed_classes_, result_.classes, "category_id",
                           "categories");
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
        json_.records<ObjectRecord>(
            noun, [](auto& object, auto& record) { parse_object(object, record); },
            [this](const auto& record) { add_object(record); });
    }

    void add_object(const ObjectRecord& record) {
        Objects& objects = result_.objects;
        const Index image = image_number_(record.image);
        const Index label = class_number_(record.category);
        const auto score = side_ == Side::detections ? record.score : std::nullopt;
        const Index row = record.point
                              ? add_shape(objects, image, label, record.box->centre(), score)
                              : add_shape(objects, image, label, *record.box, score);
        if (!record.attributes.empty()) record.attributes.store(objects.attributes, row);
        if (side_ == Side::detections) return;
        scored_truth_ = scored_truth_ || record.score;
        objects.stated_area.set(row, record.area);
        objects.role.set(row, record.role);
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
        if (listed_classes_[label] != 0 && result_.class_names[label] != record.name) {
            throw Error("the id ", result_.classes[label], " is that of both ",
                        result_.class_names[label], " and ", record.name);
        }
        listed_classes_.set(label, 1);
        result_.class_names.set(label, std::string(record.name));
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

    JsonFile json_;
    Side side_;
    Annotations result_{.image_ids = true, .class_ids = true};
    IdCache image_number_{result_.images.ids};
    IdCache class_number_{result_.classes};
    OptionalColumn<char> listed_images_;
    OptionalColumn<char> listed_classes_;
    bool scored_truth_ = false;
};

}  // namespace

Annotations read_coco(const std::filesystem::path& path, const ReadOptions& options) {
    return CocoReader(path, options).read();
}

}  // namespace detmetrics::io
