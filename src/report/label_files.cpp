#include "report/label_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <pugixml.hpp>
#include <sstream>

#include "detmetrics/geometry/box.hpp"
#include "detmetrics/text/table.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"
#include "report/csv.hpp"
#include "report/json.hpp"

namespace detmetrics::report {
namespace {

using io::Annotations;

bool has_scores(const Objects& objects) { return !objects.score.empty(); }

/// Where an image's label file goes. No name can lead out of the folder.
std::string label_path(const Annotations& labels, Index image, std::string_view extension) {
    const std::string name = io::portable_path(labels.images.name(image));
    std::string path;
    for (const std::string& part : split(io::without_extension(name), '/')) {
        if (!part.empty() && part != "." && part != "..")
            path += concat(path.empty() ? "" : "/", part);
    }
    return concat(path, '.', extension);
}

/// A number if it reads back as the same text.
Json coco_id(const std::string& id) {
    const auto number = to_number<std::int64_t>(id);
    return number && concat(*number) == id ? Json(*number) : Json(id);
}

/// Adds the factors that have a value, except under the names that `record` has already.
void add_factors(Json& record, const Factors& factors, Index row) {
    for (const auto& [name, factor] : factors) {
        if (!factor[row].empty() && !record.contains(name)) record[name] = factor[row];
    }
}

/// A record on each line, made one at a time.
template <class Make>
std::string json_list(Index count, const Make& make) {
    std::string text = "[";
    for (Index i = 0; i < count; ++i) {
        text += concat(i == 0 ? "\n" : ",\n", one_line(make(i)));
    }
    return text + "\n]";
}

void add_voc_object(pugi::xml_node root, const Annotations& labels, Index row) {
    const Objects& objects = labels.objects;
    const auto add = [](pugi::xml_node parent, const char* name, const auto& value) {
        parent.append_child(name).text() = printable(concat(value)).c_str();
    };
    pugi::xml_node object = root.append_child("object");
    add(object, "name", labels.classes.name_of(objects.label[row]));
    add(object, "difficult", objects.role[row] == Role::difficult ? 1 : 0);
    if (has_scores(objects)) add(object, "score", objects.score[row]);
    pugi::xml_node box = object.append_child("bndbox");
    add(box, "xmin", objects.box[row].x);
    add(box, "ymin", objects.box[row].y);
    add(box, "xmax", objects.box[row].right());
    add(box, "ymax", objects.box[row].bottom());
    pugi::xml_node others;
    for (const auto& [name, factor] : objects.attributes) {
        if (factor[row].empty() || name == "difficult") continue;
        if (io::is_among(name, {"pose", "truncated"})) {
            add(object, name.c_str(), factor[row]);
            continue;
        }
        if (others.empty()) others = object.append_child("attributes");
        pugi::xml_node attribute = others.append_child("attribute");
        add(attribute, "name", name);
        add(attribute, "value", factor[row]);
    }
}

}  // namespace

LabelFiles coco_files(const Annotations& labels) {
    const Images& images = labels.images;
    const Objects& objects = labels.objects;
    const auto image_id = [&](Index image) {
        return labels.images.own_ids ? coco_id(images.ids[image]) : Json(image + 1);
    };
    const auto class_id = [&](Index label) {
        return labels.classes.numbered ? coco_id(labels.classes[label]) : Json(label + 1);
    };
    const auto image_record = [&](Index image) {
        Json record{{"id", image_id(image)}};
        if (!labels.images.own_ids || !images.file[image].empty())
            record["file_name"] = images.name(image);
        if (const ImageSize size = images.pixels[image]; size.known()) {
            record["width"] = coco_id(concat(size.width));
            record["height"] = coco_id(concat(size.height));
        }
        if (images.state[image] == ImageState::failed) record["failure"] = "inference failed";
        add_factors(record, images.conditions, image);
        return record;
    };
    const auto class_record = [&](Index label) {
        Json record{{"id", class_id(label)}};
        if (!labels.classes.numbered || !labels.classes.meanings[label].empty())
            record["name"] = labels.classes.name_of(label);
        return record;
    };
    const auto object_record = [&](Index row) {
        const Box& box = objects.box[row];
        Json record{{"id", row + 1},
                    {"image_id", image_id(objects.image[row])},
                    {"category_id", class_id(objects.label[row])}};
        if (objects.points) {
            record["point"] = {box.x, box.y};
        } else {
            record["bbox"] = {box.x, box.y, box.width, box.height};
            record["area"] = objects.stated_area[row] < 0 ? area(box) : objects.stated_area[row];
        }
        if (has_scores(objects)) record["score"] = objects.score[row];
        record["iscrowd"] = objects.role[row] == Role::crowd ? 1 : 0;
        if (objects.role[row] == Role::ignore) record["ignore"] = 1;
        if (objects.role[row] == Role::difficult) record["difficult"] = 1;
        Json attributes;
        add_factors(attributes, objects.attributes, row);
        if (!attributes.is_null()) record["attributes"] = attributes;
        return record;
    };
    return {{"", concat(R"({"info": {}, "images": )", json_list(images.size(), image_record),
                        R"(, "categories": )", json_list(labels.classes.size(), class_record),
                        R"(, "annotations": )", json_list(objects.size(), object_record), "}\n")}};
}

LabelFiles voc_files(const Annotations& labels) {
    const Groups<> rows = group_rows(labels.objects.image, labels.images.size());
    LabelFiles files;
    for (Index image = 0; image < labels.images.size(); ++image) {
        pugi::xml_document document;
        pugi::xml_node root = document.append_child("annotation");
        const std::string& name = labels.images.name(image);
        root.append_child("filename").text() =
            printable(name.substr(name.find_last_of("/\\") + 1)).c_str();
        pugi::xml_node size = root.append_child("size");
        size.append_child("width").text() = labels.images.pixels[image].width;
        size.append_child("height").text() = labels.images.pixels[image].height;
        size.append_child("depth").text() = 3;
        for (const Index row : rows[image]) add_voc_object(root, labels, row);
        std::ostringstream text;
        document.save(text, "  ");
        files.emplace_back(label_path(labels, image, "xml"), std::move(text).str());
    }
    return files;
}

/// Classes with names are numbered from 0, in the order of their own numbers if they have some.
LabelFiles yolo_files(const Annotations& labels) {
    const Objects& objects = labels.objects;
    LabelFiles files;
    for (Index image = 0; image < labels.images.size(); ++image) {
        files.emplace_back(label_path(labels, image, "txt"), "");
    }
    std::vector<std::string> numbers = labels.classes.names();
    if (!labels.classes.numbered || !labels.classes.meanings.unused()) {
        std::string& names = files.emplace_back("classes.txt", "").second;
        for (Index next = 0; const Index label : natural_order(labels.classes.names())) {
            numbers[label] = concat(next++);
            if (labels.classes.name_of(label).find_first_of("\r\n") != not_found) {
                throw Error("a class name with a line break cannot go into classes.txt");
            }
            names += labels.classes.name_of(label) + '\n';
        }
    }
    for (Index row = 0; row < objects.size(); ++row) {
        const Box& box = objects.box[row];
        files[objects.image[row]].second +=
            fmt::format("{} {:.12g} {:.12g} {:.12g} {:.12g}{}\n", numbers[objects.label[row]],
                        box.centre().x, box.centre().y, box.width, box.height,
                        has_scores(objects) ? concat(' ', objects.score[row]) : "");
    }
    return files;
}

LabelFiles csv_files(const Annotations& labels) {
    const Objects& objects = labels.objects;
    const Images& images = labels.images;
    // The columns after the first: their headers, and their cells by image and object.
    Named<std::function<std::string(Index, Index)>> columns;
    const auto of_object = [&](const std::string& name, const auto& value) {
        if (columns.find(name) != nullptr) return;
        columns.emplace_back(
            name, [=](Index, Index row) { return row == none ? "" : concat(value(row)); });
    };
    const auto of_image = [&](const std::string& name, const auto& value) {
        if (columns.find(name) != nullptr) return;
        columns.emplace_back(name, [=](Index image, Index) { return concat(value(image)); });
    };
    of_image("image", [&](Index image) { return images.name(image); });
    of_object("label", [&](Index row) { return labels.classes.name_of(objects.label[row]); });
    of_object(objects.points ? "x" : "xmin", [&](Index row) { return objects.box[row].x; });
    of_object(objects.points ? "y" : "ymin", [&](Index row) { return objects.box[row].y; });
    if (!objects.points) {
        of_object("xmax", [&](Index row) { return objects.box[row].right(); });
        of_object("ymax", [&](Index row) { return objects.box[row].bottom(); });
    }
    if (has_scores(objects)) of_object("score", [&](Index row) { return objects.score[row]; });
    if (!images.pixels.unused()) {
        of_image("image_width", [&](Index image) { return images.pixels[image].width; });
        of_image("image_height", [&](Index image) { return images.pixels[image].height; });
    }
    for (const auto& flag : {std::pair("difficult", Role::difficult),
                             {"iscrowd", Role::crowd},
                             {"ignore", Role::ignore}}) {
        if (objects.role.unused()) break;
        of_object(flag.first,
                  [&, role = flag.second](Index row) { return objects.role[row] == role ? 1 : 0; });
    }
    for (const auto& entry : objects.attributes)
        of_object(entry.first, [&](Index row) { return entry.second[row]; });
    for (const auto& entry : images.conditions)
        of_image(entry.first, [&](Index image) { return entry.second[image]; });

    CsvWriter csv;
    for (const auto& column : columns) csv.cells(column.first);
    csv.end_row();
    const auto write_row = [&](Index image, Index row) {
        for (const auto& column : columns) csv.cells(column.second(image, row));
        csv.end_row();
    };
    const Groups<> rows = group_rows(objects.image, images.size());
    for (Index image = 0; image < images.size(); ++image) {
        if (rows[image].empty()) write_row(image, none);
        for (const Index row : rows[image]) write_row(image, row);
    }
    return {{"", std::move(csv).text()}};
}

}  // namespace detmetrics::report
