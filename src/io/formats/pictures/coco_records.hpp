// The records of a COCO file, as any thread parses them.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/keypoints.hpp"
#include "detmetrics/geometry/point.hpp"
#include "detmetrics/geometry/ring.hpp"
#include "detmetrics/io/annotations.hpp"
#include "io/parse/json_values.hpp"

namespace detmetrics::io {

/// Compares with the key as it stands in the file, which costs no copy.
inline bool is(json::field& field, std::string_view key) {
    return field.key().unsafe_is_equal(key);
}

struct ObjectRecord {
    JsonId image;
    JsonId category;
    std::optional<Box> box;
    std::optional<double> score;
    double area = -1;
    double turn = 0;  ///< In degrees, clockwise about the box's centre.
    Role role = Role::object;
    bool point = false;
    bool relative = false;   ///< The box is in shares of the image.
    bool segmented = false;  ///< It has a segmentation, which is read only if it is needed.
    bool posed = false;      ///< Likewise, keypoints.
    std::shared_ptr<const Outline> outline;
    std::vector<Ring> drawn;
    std::vector<double> triples;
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

class ObjectParser {
public:
    explicit ObjectParser(const ReadOptions& options);

    void operator()(json::object& object, ObjectRecord& record) const {
        for (json::field field : object) {
            if (is(field, "image_id")) {
                record.image = JsonId(field.value());
            } else if (is(field, "category_id")) {
                record.category = JsonId(field.value());
            } else if (is(field, "bbox")) {
                const auto box = numbers<4>(field.value(), "bbox");
                if (!box) continue;
                record.box = {(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
                record.point = false;
            } else if (is(field, "score") && !is_null(field.value())) {
                record.score = number(field.value(), "score");
            } else {
                parse_rare_field(field, record);
            }
        }
        if (!record.image.given()) throw Error("'image_id' is missing");
        if (!record.category.given()) throw Error("'category_id' is missing");
        if (!trust_areas_) record.area = -1;
        if (outlines_ || keypoints_ || !record.box) parse_shape(object, record);
        if (record.turn != 0) turn_box(record);
    }

private:
    [[gnu::noinline]] void parse_rare_field(json::field& field, ObjectRecord& record) const;
    [[gnu::noinline]] void parse_shape(json::object& object, ObjectRecord& record) const;
    [[gnu::noinline]] void turn_box(ObjectRecord& record) const;
    static void parse_cvat_attributes(json::field& field, ObjectRecord& record);
    void make_pose(ObjectRecord& record) const;

    bool truth_;
    bool trust_areas_;
    bool outlines_;
    bool keypoints_;
    bool plain_;  ///< It was called COCO, so it is read as pycocotools reads it.
    std::vector<double> sigmas_;
};

void parse_image(json::object& object, ImageRecord& record);
void parse_category(json::object& object, CategoryRecord& record);

}  // namespace detmetrics::io
