// CVAT's XML, one file for a job, a task or a project. "For images" lists the shapes of each
// <image>. "For video" lists those of each <track>, in every frame.
#include <algorithm>
#include <map>
#include <utility>

#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/regions.hpp"
#include "io/formats/pictures/video.hpp"
#include "io/parse/xml_file.hpp"

namespace detmetrics::io {
namespace {

double number_at(pugi::xml_node node, const char* name) {
    return parse_number(trimmed(node.attribute(name).value()), name);
}

/// "x,y;x,y"
Ring cvat_points(pugi::xml_node shape) {
    std::string text = shape.attribute("points").value();
    std::ranges::replace(text, ';', ',');
    std::vector<double> coordinates;
    for (const std::string& piece : split(text, ','))
        coordinates.push_back(parse_number(piece, "points"));
    return ring_of(coordinates);
}

struct CvatFrame : Frame {
    std::vector<std::string> groups{};  ///< Of each mark.

    /// `owner` has the label and the group: the shape itself, or its track.
    void add(pugi::xml_node shape, pugi::xml_node owner) {
        Mark mark{.label = std::string(trimmed(owner.attribute("label").value())),
                  .record = marks.size() + 1};
        mark.attributes.emplace_back("occluded", shape.attribute("occluded").value());
        if (owner != shape) mark.attributes.emplace_back("track", owner.attribute("id").value());
        for (const pugi::xml_node attribute : shape.children("attribute")) {
            const std::string_view key = attribute.attribute("name").value();
            const std::string_view value = text_in(attribute);
            if (key == "score" || key == "confidence") {
                if (!value.empty()) mark.score = parse_number(value, key);
                continue;
            }
            if (key == "difficult" && parse_flag(value, key)) mark.role = Role::difficult;
            mark.attributes.emplace_back(key, value);
        }
        add_marks(shape, std::move(mark));
        const std::string_view group = owner.attribute("group_id").value();
        groups.resize(marks.size(), std::string(group == "0" ? "" : group));
    }

private:
    void add_marks(pugi::xml_node shape, Mark mark) {
        const auto number = [&](const char* key) { return number_at(shape, key); };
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
            mark.add_outline(cvat_points(shape));
        } else if (kind == "points") {
            for (const Point point : cvat_points(shape)) marks.emplace_back(mark).set_point(point);
            return;
        } else {
            throw Error("a <", kind, "> is not a shape that can be scored");
        }
        marks.push_back(std::move(mark));
    }
};

/// A task or a job.
struct CvatTask {
    std::string video{};  ///< Empty for one of pictures.
    Index start = 0;
    Index stop = 0;
    Index step = 1;
    double offset = 0;  ///< A project numbers the frames of a subset's tasks on from one another.
    ImageSize size{};
    std::string subset{};
};

class CvatReader {
public:
    CvatReader(const std::filesystem::path& path, const ReadOptions& options)
        : path_(path), xml_(File(path), "annotations"), collector_(options) {}

    Annotations read() && {
        std::string source = path_.string();
        located([&] { return source; }, [&] { read_meta(xml_.root().child("meta")); });
        std::size_t count = 0;
        for (const pugi::xml_node image : xml_.root().children("image")) {
            ++count;
            located([&] { return concat(source, ", image ", count); }, [&] { add_image(image); });
        }
        if (count == 0) read_tracks(source);
        if (count > 0 && !xml_.root().child("track").empty())
            throw Error(source, ": it holds both <image> and <track>. Were two files joined?");
        Annotations result = std::move(collector_).finish(source);
        result.images.complete = true;
        if (merged_ > 0)
            result.notes.push_back(
                concat("merged ", counted(merged_, "shape"), " with others of their group"));
        return result;
    }

private:
    void read_meta(pugi::xml_node meta) {
        for (const pugi::xml_node scope : meta.children()) {
            for (const pugi::xml_node label : scope.child("labels").children("label")) {
                const std::string_view name = text_in(label.child("name"));
                if (text_in(label.child("type")) != "tag" && !name.empty() &&
                    label.child("parent").empty())
                    collector_.annotations().classes.intern(name);
            }
            if (is_among(scope.name(), {"task", "job"})) tasks_[""] = task_in(scope, meta);
        }
        std::map<std::string, double> offsets;
        for (const pugi::xml_node node : meta.child("project").child("tasks").children("task")) {
            CvatTask& task = tasks_[std::string(text_in(node.child("id")))] = task_in(node, meta);
            task.subset = text_in(node.child("subset"));
            task.offset = offsets[task.subset];
            offsets[task.subset] +=
                task.start + task.step * to_number(text_in(node.child("size"))).value_or(0);
        }
    }

    CvatTask task_in(pugi::xml_node node, pugi::xml_node meta) {
        // Jobs and older tasks keep the video's facts beside them.
        const auto fact = [&](const char* name) {
            return node.child(name).empty() ? meta.child(name) : node.child(name);
        };
        const auto frame = [&](std::string_view text) {
            return frame_number(parse_number(text, "frame"));
        };
        CvatTask task;
        if (const auto start = text_in(node.child("start_frame")); !start.empty())
            task.start = frame(start);
        if (const auto filter = text_in(node.child("frame_filter")); filter.starts_with("step="))
            task.step = std::max<Index>(1, frame(filter.substr(5)));
        if (text_in(node.child("mode")) != "interpolation") return task;
        task.stop = node.child("stop_frame").empty() ? frame_number(number_in(node, "size"), 1)
                                                     : frame(text_in(node.child("stop_frame")));
        task.size = {to_number(text_in(fact("original_size").child("width"))).value_or(0),
                     to_number(text_in(fact("original_size").child("height"))).value_or(0)};
        task.video = video_name(text_in(fact("source")));
        if (task.video.empty()) {
            task.video = path_.stem().string();
            collector_.annotations().images.named_after_file = true;
        }
        return task;
    }

    /// Null unless the image or track is of a video.
    CvatTask* video_task(pugi::xml_node node) {
        auto task = tasks_.find(node.attribute("task_id").value());
        if (task == tasks_.end()) task = tasks_.find("");
        return task == tasks_.end() || task->second.video.empty() ? nullptr : &task->second;
    }

    void add(CvatFrame& frame, std::string_view subset) {
        if (!subset.empty()) frame.conditions.emplace_back("subset", subset);
        merged_ += merge_groups(frame.marks, frame.groups);
        collector_.add(frame, "shape");
    }

    void add_image(pugi::xml_node image) {
        const ImageSize size{to_number(image.attribute("width").value()).value_or(0),
                             to_number(image.attribute("height").value()).value_or(0)};
        CvatFrame frame{{.name = image.attribute("name").value(), .size = size}};
        if (const CvatTask* task = video_task(image);
            task != nullptr && frame.name.starts_with("frame_"))
            frame = {video_frame(task->video, frame_number(number_at(image, "id") - task->offset),
                                 size)};
        for (const pugi::xml_node shape : image.children()) {
            if (shape.name() == std::string_view("tag")) {
                frame.conditions.emplace_back(shape.attribute("label").value(), "1");
            } else if (shape.type() == pugi::node_element) {
                located([&] { return concat("shape ", frame.marks.size() + 1); },
                        [&] { frame.add(shape, shape); });
            }
        }
        add(frame, image.attribute("subset").value());
    }

    void read_tracks(const std::string& source) {
        std::map<std::pair<const CvatTask*, Index>, CvatFrame> occupied;
        for (const pugi::xml_node track : xml_.root().children("track")) {
            const CvatTask* task = video_task(track);
            if (task == nullptr) {
                throw Error(
                    source,
                    ": its tracks are not of a video, so their frames have no names. Export "
                    "the task as 'CVAT for images'");
            }
            const auto add_shape = [&](pugi::xml_node shape) {
                const Index number = frame_number(number_at(shape, "frame") - task->offset);
                if (number < task->start || number > task->stop ||
                    (number - task->start) % task->step != 0)
                    throw Error("the frame ", number, " is not one of its task's");
                occupied[{task, number}].add(shape, track);
            };
            for (const pugi::xml_node shape : track.children()) {
                if (shape.type() != pugi::node_element || shape.attribute("outside").as_bool())
                    continue;
                located([&] { return concat(source, ", track ", track.attribute("id").value()); },
                        [&] { add_shape(shape); });
            }
        }
        for (const auto& entry : tasks_) {
            const CvatTask& task = entry.second;
            for (Index number = task.start; !task.video.empty() && number <= task.stop;
                 number += task.step) {
                CvatFrame frame{video_frame(task.video, number, task.size)};
                if (auto found = occupied.extract({&task, number})) {
                    frame.marks = std::move(found.mapped().marks);
                    frame.groups = std::move(found.mapped().groups);
                }
                located([&] { return concat(source, ", frame ", number); },
                        [&] { add(frame, task.subset); });
            }
        }
    }

    std::filesystem::path path_;
    XmlFile xml_;
    Collector collector_;
    std::map<std::string, CvatTask> tasks_;  ///< By id. A file's only task has none.
    std::size_t merged_ = 0;
};

}  // namespace

Annotations read_cvat(const std::filesystem::path& path, const ReadOptions& options) {
    return CvatReader(path, options).read();
}

}  // namespace detmetrics::io
