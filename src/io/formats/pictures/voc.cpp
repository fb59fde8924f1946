// Pascal VOC: an XML file per image.
#include <utility>

#include "io/formats/collector.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/parse/xml_file.hpp"

namespace detmetrics::io {
namespace {

Box voc_box(pugi::xml_node box) {
    const double xmin = number_in(box, "xmin");
    const double ymin = number_in(box, "ymin");
    const double xmax = number_in(box, "xmax");
    return Box::from_corners(xmin, ymin, xmax, number_in(box, "ymax"));
}

/// CVAT's export keeps there what VOC has no place for. Returns the box's turn, in degrees.
double take_cvat_attributes(pugi::xml_node attributes, Mark& mark) {
    double turn = 0;
    for (const pugi::xml_node entry : attributes.children("attribute")) {
        const std::string_view name = text_in(entry.child("name"));
        const std::string_view value = text_in(entry.child("value"));
        if (name == "rotation" && to_number(value)) {
            turn = parse_number(value, name);
        } else {
            mark.attributes.emplace_back(name == "track_id" ? "track" : name, value);
        }
    }
    return turn;
}

void parse_voc_object(pugi::xml_node object, Mark& mark) {
    bool boxed = false;
    double turn = 0;
    for (const pugi::xml_node field : object.children()) {
        const std::string_view name = field.name();
        const std::string_view text = text_in(field);
        if (name == "name") {
            mark.label = text;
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
            turn = take_cvat_attributes(field, mark);
        } else if (!name.empty() && !text.empty()) {
            mark.attributes.emplace_back(name, text);
        }
    }
    if (!boxed) throw Error("<bndbox> is missing");
    if (turn != 0) mark.set_turned(Box(mark.box), turn, mark.box.centre());
}

void parse_voc(const File& file, Frame& frame) {
    const XmlFile xml(file, "annotation");
    const pugi::xml_node root = xml.root();
    frame.take_extension(text_in(root.child("filename")));
    const auto side = [size = root.child("size")](const char* name) {
        return text_in(size.child(name)).empty() ? 0 : number_in(size, name);
    };
    located([&] { return file.name() + ", size"; },
            [&] { frame.size = {side("width"), side("height")}; });
    for (const pugi::xml_node object : root.children("object")) {
        Mark& mark = frame.marks.emplace_back();
        mark.record = frame.marks.size();
        located([&] { return concat(file.name(), ", object ", mark.record); },
                [&] { parse_voc_object(object, mark); });
    }
    // Objects under another tag must not pass for an empty frame.
    if (!frame.marks.empty()) return;
    const pugi::xml_node stray =
        root.find_node([](pugi::xml_node node) { return lowercase(node.name()) == "bndbox"; });
    if (!stray.empty())
        throw Error(file.name(), ": it has a box, but no <object> under <annotation>");
}

}  // namespace

Annotations read_voc(const Listing& listing, const ReadOptions& options) {
    const std::vector<std::string> files = listing.with_extension("xml");
    if (files.empty()) throw Error(listing.path.string(), ": there are no .xml files in it");
    Collector collector(options);
    collector.add_files(listing, files, "object", parse_voc);
    return std::move(collector).finish(listing.path.string());
}

}  // namespace detmetrics::io
