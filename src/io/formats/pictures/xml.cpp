// The two XML formats: Pascal VOC, a file per image, and CVAT's, one file for all.
#include <algorithm>
#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

class XmlFile {
public:
    XmlFile(const File& file, std::string_view root_name) {
        const std::string& path = file.name();
        bytes_ = file.read(0, file.size());
        const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
            bytes_.data(), bytes_.size(), pugi::parse_default | pugi::parse_embed_pcdata);
        if (!parsed) {
            const std::string before = file.read(0, static_cast<std::size_t>(parsed.offset));
            throw Error(path, ", line ", std::ranges::count(before, '\n') + 1,
                        ": this is not valid XML: ", parsed.description());
        }
        if (root().name() != root_name) {
            throw Error(path, ": expected <", root_name, "> at the top, but there is <",
                        root().name(), ">");
        }
        if (root().next_sibling(root().name()) != nullptr)
            throw Error(path, ": there is a second <", root_name, ">. Were two files joined?");
    }

    [[nodiscard]] pugi::xml_node root() const { return document_.document_element(); }

private:
    std::string bytes_;
    pugi::xml_document document_;
};

std::string_view text_in(pugi::xml_node node) { return trimmed(node.text().get()); }

double number_in(pugi::xml_node parent, const char* name) {
    return parse_number(text_in(parent.child(name)), name);
}

/// Only names are checked: a stale path in another encoding does no harm.
std::string utf8_name(std::string_view text) {
    if (!is_utf8(text)) throw Error("a name is not UTF-8 text. Save the file again as UTF-8");
    return std::string(text);
}

Box voc_box(pugi::xml_node box) {
    const double xmin = number_in(box, "xmin");
    const double ymin = number_in(box, "ymin");
    const double xmax = number_in(box, "xmax");
    return Box::from_corners(xmin, ymin, xmax, number_in(box, "ymax"));
}

void parse_voc_object(pugi::xml_node object, Mark& mark) {
    bool boxed = false;
    for (const pugi::xml_node field : object.children()) {
        const std::string_view name = field.name();
        const std::string_view text = text_in(field);
        if (name == "name") {
            mark.label = utf8_name(text);
        } else if (name == "bndbox") {
            if (std::exchange(boxed, true)) throw Error("there is more than one <bndbox>");
            mark.box = voc_box(field);
        } else if (name == "score" || name == "confidence") {
            mark.score = parse_number(text, name);
        } else if (name == "difficult" || name == "truncated" || name == "occluded") {
            // Some sets grade occlusion, so only `difficult` has to be a flag.
            const bool graded = name != "difficult" && to_number(text) > 1;
            const bool set = !graded && parse_flag(text, name);
            if (set && name == "difficult") mark.role = Role::difficult;
            mark.attributes.emplace_back(name, graded ? text : set ? "1" : "0");
        } else if (name == "attributes") {
            for (const pugi::xml_node entry : field.children("attribute")) {
                mark.attributes.emplace_back(utf8_name(text_in(entry.child("name"))),
                                             utf8_name(text_in(entry.child("value"))));
            }
        } else if (!name.empty() && !text.empty()) {
            mark.attributes.emplace_back(name, utf8_name(text));
        }
    }
    if (!boxed) throw Error("<bndbox> is missing");
}

void parse_voc(const File& bytes, Frame& frame) {
    const std::string& path = bytes.name();
    const XmlFile file(bytes, "annotation");
    const pugi::xml_node root = file.root();
    frame.take_extension(text_in(root.child("filename")));
    const auto side = [size = root.child("size")](const char* name) {
        return text_in(size.child(name)).empty() ? 0 : number_in(size, name);
    };
    located([&] { return path + ", size"; }, [&] { frame.size = {side("width"), side("height")}; });
    for (const pugi::xml_node object : root.children("object")) {
        Mark& mark = frame.marks.emplace_back();
        mark.record = frame.marks.size();
        located([&] { return concat(path, ", object ", mark.record); },
                [&] { parse_voc_object(object, mark); });
    }
}

/// "x,y;x,y"
std::vector<double> cvat_points(std::string text) {
    std::ranges::replace(text, ';', ',');
    std::vector<double> coordinates;
    for (const std::string& piece : split(text, ','))
        coordinates.push_back(parse_number(piece, "points"));
    if (coordinates.size() % 2 != 0) throw Error("'points' must hold pairs of x and y");
    return coordinates;
}

void add_cvat_shape(pugi::xml_node shape, std::string_view label, Frame& frame) {
    const auto number = [&](const char* name) {
        return parse_number(trimmed(shape.attribute(name).value()), name);
    };
    Mark mark{.label = utf8_name(trimmed(label)), .record = frame.marks.size() + 1};
    mark.attributes.emplace_back("occluded", shape.attribute("occluded").value());
    for (const pugi::xml_node attribute : shape.children("attribute")) {
        const std::string name = utf8_name(attribute.attribute("name").value());
        if (name == "score" || name == "confidence") {
            mark.score = parse_number(text_in(attribute), name);
            continue;
        }
        if (name == "difficult" && parse_flag(text_in(attribute), name))
            mark.role = Role::difficult;
        mark.attributes.emplace_back(name, utf8_name(text_in(attribute)));
    }
    const std::string_view kind = shape.name();
    const double turn = shape.attribute("rotation").empty() ? 0 : number("rotation");
    if (kind == "box") {
        const Box box =
            Box::from_corners(number("xtl"), number("ytl"), number("xbr"), number("ybr"));
        mark.set_turned(box, turn, box.centre());
    } else if (kind == "ellipse") {
        mark.set_ellipse({number("cx"), number("cy")}, number("rx"), number("ry"), turn);
    } else if (kind == "mask") {
        mark.box = {number("left"), number("top"), number("width"), number("height")};
        mark.form = Mark::Form::outline;
    } else if (kind == "polygon" || kind == "polyline") {
        mark.add_outline(ring_of(cvat_points(shape.attribute("points").value())));
    } else if (kind == "points") {
        const std::vector<double> points = cvat_points(shape.attribute("points").value());
        for (std::size_t i = 0; i < points.size(); i += 2)
            frame.marks.emplace_back(mark).set_point({points[i], points[i + 1]});
        return;
    } else {
        throw Error("a <", kind, "> is not a shape that can be scored");
    }
    frame.marks.push_back(std::move(mark));
}

Frame parse_cvat_image(pugi::xml_node image) {
    Frame frame{.name = utf8_name(image.attribute("name").value()),
                .size = {to_number(image.attribute("width").value()).value_or(0),
                         to_number(image.attribute("height").value()).value_or(0)}};
    if (!image.attribute("subset").empty())
        frame.conditions.emplace_back("subset", image.attribute("subset").value());
    for (const pugi::xml_node shape : image.children()) {
        const std::string_view label = shape.attribute("label").value();
        if (shape.name() == std::string_view("tag")) {
            frame.conditions.emplace_back(utf8_name(label), "1");
        } else if (shape.type() == pugi::node_element) {
            located([&] { return concat("shape ", frame.marks.size() + 1); },
                    [&] { add_cvat_shape(shape, label, frame); });
        }
    }
    return frame;
}

}  // namespace

Annotations read_voc(const Listing& listing, const ReadOptions& options) {
    const std::vector<std::string> files = listing.with_extension("xml");
    if (files.empty()) throw Error(listing.path.string(), ": there are no .xml files in it");
    Collector collector(options);
    collector.add_files(listing, files, "object", parse_voc);
    return std::move(collector).finish(listing.path.string());
}

Annotations read_cvat(const std::filesystem::path& path, const ReadOptions& options) {
    const std::string source = path.string();
    const XmlFile file(File(path), "annotations");
    if (!file.root().child("track").empty()) {
        throw Error(source,
                    ": it holds tracks, whose frames have no file names. Export the task "
                    "as 'CVAT for images'");
    }
    Collector collector(options);
    collector.annotations().images.complete = true;
    for (const pugi::xml_node scope : file.root().child("meta").children()) {
        for (const pugi::xml_node label : scope.child("labels").children("label")) {
            const std::string_view name = text_in(label.child("name"));
            if (text_in(label.child("type")) != "tag" && !name.empty() && is_utf8(name))
                collector.annotations().classes.intern(name);
        }
    }
    std::size_t count = 0;
    for (const pugi::xml_node image : file.root().children("image")) {
        ++count;
        located([&] { return concat(source, ", image ", count); },
                [&] { collector.add(parse_cvat_image(image), "shape"); });
    }
    return std::move(collector).finish(source);
}

}  // namespace detmetrics::io
