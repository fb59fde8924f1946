#include "io/collector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "detmetrics/core/parallel.hpp"
#include "io/image_finder.hpp"
#include "io/names.hpp"

namespace detmetrics::io {
namespace {

double to_radians(double degrees) { return degrees * std::numbers::pi / 180; }

}  // namespace

void Mark::set_point(Point point) {
    box = {.x = point.x, .y = point.y};
    form = Form::point;
}

void Mark::set_outline(std::span<const double> coordinates) {
    if (coordinates.empty() || coordinates.size() % 2 != 0)
        throw Error("expected pairs of x and y, but there are ", coordinates.size(), " numbers");
    Point low{coordinates[0], coordinates[1]};
    Point high = low;
    for (std::size_t i = 0; i < coordinates.size(); i += 2) {
        low = {std::min(low.x, coordinates[i]), std::min(low.y, coordinates[i + 1])};
        high = {std::max(high.x, coordinates[i]), std::max(high.y, coordinates[i + 1])};
    }
    box = Box::from_corners(low.x, low.y, high.x, high.y);
    form = Form::outline;
}

void Mark::set_turned(const Box& upright, double degrees, Point pivot) {
    validate(upright);
    box = upright;
    if (std::fmod(degrees, 360) == 0) return;
    const double cos = std::cos(to_radians(degrees));
    const double sin = std::sin(to_radians(degrees));
    const Point arm{upright.centre().x - pivot.x, upright.centre().y - pivot.y};
    box = Box::from_centre(pivot.x + arm.x * cos - arm.y * sin, pivot.y + arm.x * sin + arm.y * cos,
                           std::abs(upright.width * cos) + std::abs(upright.height * sin),
                           std::abs(upright.width * sin) + std::abs(upright.height * cos));
    form = Form::outline;
}

void Mark::set_ellipse(Point centre, double radius_x, double radius_y, double degrees) {
    const double cos = std::cos(to_radians(degrees));
    const double sin = std::sin(to_radians(degrees));
    box = Box::from_centre(centre.x, centre.y, 2 * std::hypot(radius_x * cos, radius_y * sin),
                           2 * std::hypot(radius_x * sin, radius_y * cos));
    form = Form::outline;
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
    if (mark.label.empty()) throw Error("the class is missing");
    const bool truth = options_.side == Side::truth;
    Objects& objects = mark.form == Mark::Form::point ? points_ : result_.objects;
    const Index row = objects.add(image, result_.classes.intern(mark.label), mark.box,
                                  truth ? std::nullopt : mark.score);
    if (truth) objects.role.set(row, mark.role);
    for (const auto& [name, value] : mark.attributes) objects.attributes.set(name, row, value);
    if (mark.form == Mark::Form::outline) ++outlines_;
    scored_truth_ = scored_truth_ || (truth && mark.score > 0 && mark.score < 1);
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
    images.state.set(number, frame.state);
    for (const auto& [name, value] : frame.conditions) images.conditions.set(name, number, value);
    for (const Mark& mark : frame.marks) {
        located([&] { return concat(place, comma, noun, ' ', mark.record); },
                [&] { add(number, mark); });
    }
}

void Collector::add_files(const Listing& listing, const std::vector<std::string>& files,
                          std::string_view noun,
                          const std::function<void(const std::string&, Frame&)>& parse) {
    // Frames are used again batch after batch, so memory does not grow with the folder.
    constexpr std::size_t batch_size = 2048;
    std::vector<Frame> frames(std::min(batch_size, files.size()));
    std::vector<std::string> paths(frames.size());
    for (std::size_t first = 0; first < files.size(); first += batch_size) {
        const std::size_t count = std::min(batch_size, files.size() - first);
        parallel_for(count, options_.threads, [&](Index i) {
            const std::string& file = files[first + i];
            frames[i].marks.clear();
            frames[i] = {.name = file.substr(0, file.rfind('.')),
                         .marks = std::move(frames[i].marks)};
            paths[i] = listing.path_of(file);
            parse(paths[i], frames[i]);
        });
        for (std::size_t i = 0; i < count; ++i) {
            if (!frames[i].name.empty()) add(frames[i], noun, paths[i]);
        }
    }
}

Annotations Collector::finish(std::string_view source) && {
    if (points_.size() > 0 && result_.objects.size() > 0) {
        const std::string both = concat(counted(result_.objects.size(), "box"), " and ",
                                        counted(points_.size(), "point"));
        if (options_.shape.empty()) {
            throw Error(source, ": it holds both ", both,
                        ". Choose with --shape box or --shape point");
        }
        result_.notes.push_back(concat("of ", both, ", one kind was read: ", options_.shape));
        if (options_.shape == "box") points_ = {};
    }
    if (points_.size() > 0) {
        result_.objects = std::move(points_);
    } else if (outlines_ > 0) {
        result_.notes.push_back(concat("took the bounding box of ", counted(outlines_, "shape"),
                                       " other than an upright box"));
    }
    if (scored_truth_) {
        result_.warnings.push_back(
            concat(source,
                   " is read as the truth, but it has scores. The truth comes first, then "
                   "the detections"));
    }
    return std::move(result_);
}

}  // namespace detmetrics::io
