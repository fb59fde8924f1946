#include "io/formats/collector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "detmetrics/core/parallel.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

void Mark::set_point(Point point) {
    box = {.x = point.x, .y = point.y};
    form = Form::point;
}

void Mark::add_outline(Ring ring) {
    rings.push_back(std::move(ring));
    box = bounds_of(rings);
    form = Form::outline;
}

void Mark::set_turned(const Box& upright, double degrees, Point pivot) {
    validate(upright);
    box = upright;
    rings.clear();
    if (std::fmod(degrees, 360) != 0) add_outline(turned(ring_of(upright), degrees, pivot));
}

void Mark::set_ellipse(Point centre, double radius_x, double radius_y, double degrees) {
    constexpr int corners = 120;
    Ring ring;
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * std::numbers::pi * i / corners;
        ring.push_back(
            {centre.x + radius_x * std::cos(angle), centre.y + radius_y * std::sin(angle)});
    }
    rings.clear();
    add_outline(turned(std::move(ring), degrees, centre));
}

void Frame::take_extension(std::string_view stated) {
    stated = stated.substr(stated.find_last_of("/\\") + 1);
    const std::size_t dot = stated.rfind('.');
    if (is_picture(stated) && stated.substr(0, dot) == file_name_of(name))
        name += stated.substr(dot);
}

Index Collector::image(std::string_view name) {
    Dictionary& ids = result_.images.ids;
    if (name.empty()) throw Error("the image has no name");
    if (last_image_ == none || ids[last_image_] != name)
        last_image_ = ids.intern(portable_path(name));
    return last_image_;
}

Index Collector::add(Index image, const Mark& mark) {
    if (mark.box == Box{} && mark.form == Mark::Form::box) {
        ++zeros_;
        return none;
    }
    if (mark.label.empty()) throw Error("the class is missing");
    const bool truth = options_.side == Side::truth;
    Objects& objects = mark.form == Mark::Form::point ? points_ : result_.objects;
    const Index row = objects.add(image, result_.classes.intern(mark.label), mark.box,
                                  truth ? std::nullopt : mark.score);
    if (truth || mark.role == Role::present) objects.role.set(row, mark.role);
    for (const auto& [name, value] : mark.attributes) objects.attributes.set(name, row, value);
    if (mark.form == Mark::Form::outline && keeps_outlines(options_.shape)) {
        if (mark.rings.empty())
            throw Error("this tool's own masks cannot be read. Export them as COCO");
        objects.drawn.set(row, mark.rings);
    } else if (mark.form == Mark::Form::outline) {
        ++result_.objects.outlines_dropped;
    }
    result_.objects.had_scores =
        result_.objects.had_scores || (truth && mark.score > 0 && mark.score < 1);
    return row;
}

void Collector::add(const Frame& frame, std::string_view noun, std::string_view place) {
    Images& images = result_.images;
    const Index known = images.size();
    const Index number = image(frame.name);
    const std::string_view comma = place.empty() ? "" : ", ";
    if (number < known)
        throw Error(place, place.empty() ? "" : ": ", "the image ", frame.name, " is there twice");
    images.pixels.set(number, frame.size);
    // Only a model can fail, and only a truth can be unlabelled.
    const bool unknown_truth = options_.side == Side::truth && frame.state == ImageState::failed;
    images.state.set(number, unknown_truth ? ImageState::unlabelled : frame.state);
    for (const auto& [name, value] : frame.conditions) images.conditions.set(name, number, value);
    for (const Mark& mark : frame.marks) {
        located([&] { return concat(place, comma, noun, ' ', mark.record); },
                [&] { add(number, mark); });
    }
}

void Collector::add_files(const Listing& listing, const std::vector<std::string>& files,
                          std::string_view noun,
                          const std::function<void(const File&, Frame&)>& parse) {
    // Frames are used again batch after batch, so memory does not grow with the folder.
    const std::size_t batch_size = options_.fetch ? 65'536 : 2048;
    std::vector<Frame> frames(std::min(batch_size, files.size()));
    for (std::size_t first = 0; first < files.size(); first += batch_size) {
        std::vector<std::string> paths(std::min(batch_size, files.size() - first));
        for (std::size_t i = 0; i < paths.size(); ++i) paths[i] = listing.path_of(files[first + i]);
        const auto fetched = options_.fetch ? options_.fetch(paths) : std::vector<std::string>();
        parallel_for(paths.size(), options_.threads, [&](Index i) {
            const std::string& file = files[first + i];
            frames[i].marks.clear();
            frames[i] = {.name = file.substr(0, file.rfind('.')),
                         .marks = std::move(frames[i].marks)};
            parse(options_.fetch ? File(paths[i], fetched.at(i)) : File(paths[i]), frames[i]);
        });
        for (std::size_t i = 0; i < paths.size(); ++i) {
            if (!frames[i].name.empty()) add(frames[i], noun, paths[i]);
        }
    }
}

Annotations Collector::finish(std::string_view source) && {
    if (points_.size() > 0 && result_.objects.size() > 0) {
        const std::string both = concat(counted(result_.objects.size(), "box"), " and ",
                                        counted(points_.size(), "point"));
        if (!options_.shape) {
            throw Error(source, ": it holds both ", both,
                        ". Choose with --shape box or --shape point");
        }
        result_.notes.push_back(
            concat("of ", both, ", one kind was read: ", name_in(*options_.shape)));
        if (options_.shape != ShapeKind::point) points_ = {};
    }
    if (zeros_ > 0)
        result_.notes.push_back(concat("took ", counted(zeros_, "box"), " of zeros for no object"));
    if (points_.size() > 0) result_.objects.table() = std::move(points_);
    return std::move(result_);
}

}  // namespace detmetrics::io
