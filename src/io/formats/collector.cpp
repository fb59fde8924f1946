#include "io/formats/collector.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "detmetrics/core/parallel.hpp"
#include "io/formats/pictures/outlines.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/names.hpp"
#include "io/store/packer.hpp"

namespace detmetrics::io {

template <class Archive>
void fields(Archive& archive, Mark& mark) {
    archive(mark.label, mark.box, mark.form, mark.score, mark.role, mark.attributes, mark.record,
            mark.rings);
}

template <class Archive>
void fields(Archive& archive, Frame& frame) {
    archive(frame.name, frame.size, frame.state, frame.conditions, frame.marks);
}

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
    if (mark.label.empty()) throw Error("the class is missing");
    const bool truth = options_.side == Side::truth;
    Objects& objects = mark.form == Mark::Form::point ? points_ : result_.objects;
    const Index row = objects.add(image, result_.classes.intern(mark.label), mark.box,
                                  truth ? std::nullopt : mark.score);
    if (truth) objects.role.set(row, mark.role);
    for (const auto& [name, value] : mark.attributes) objects.attributes.set(name, row, value);
    if (mark.form == Mark::Form::outline && keeps_outlines(options_.shape)) {
        if (mark.rings.empty())
            throw Error("this tool's own masks cannot be read. Export them as COCO");
        objects.outline.set(row, std::make_shared<Drawn>(mark.rings));
    } else if (mark.form == Mark::Form::outline) {
        ++result_.outlines_dropped;
    }
    result_.has_scores = result_.has_scores || (truth && mark.score > 0 && mark.score < 1);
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
                          const std::function<void(const std::string&, Frame&)>& parse) {
    if (!options_.shards.empty() && !options_.shards[0].empty())
        return add_shards(listing, files, noun);
    Shard* const shard = options_.shard;
    const std::size_t begin = shard == nullptr ? 0 : files.size() * shard->number / shard->count;
    const std::size_t end =
        shard == nullptr ? files.size() : files.size() * (shard->number + 1) / shard->count;
    Packer packer("shard");
    // Frames are used again batch after batch, so memory does not grow with the folder.
    constexpr std::size_t batch_size = 2048;
    std::vector<Frame> frames(std::min(batch_size, files.size()));
    std::vector<std::string> paths(frames.size());
    for (std::size_t first = begin; first < end; first += batch_size) {
        const std::size_t count = std::min(batch_size, end - first);
        parallel_for(count, options_.threads, [&](Index i) {
            const std::string& file = files[first + i];
            frames[i].marks.clear();
            frames[i] = {.name = file.substr(0, file.rfind('.')),
                         .marks = std::move(frames[i].marks)};
            paths[i] = listing.path_of(file);
            parse(paths[i], frames[i]);
        });
        for (std::size_t i = 0; i < count; ++i) {
            if (shard != nullptr) {
                packer(files[first + i], frames[i]);
            } else if (!frames[i].name.empty()) {
                add(frames[i], noun, paths[i]);
            }
        }
    }
    if (shard != nullptr) shard->parsed = std::move(packer).bytes();
}

void Collector::add_shards(const Listing& listing, const std::vector<std::string>& files,
                           std::string_view noun) {
    std::vector<std::string> parsed;
    for (const std::string& shard : options_.shards) {
        for (Unpacker unpacker("shard", shard); !unpacker.rest().empty();) {
            Frame frame;
            unpacker(parsed.emplace_back(), frame);
            if (!frame.name.empty()) add(frame, noun, listing.path_of(parsed.back()));
        }
    }
    if (parsed != files)
        throw Error(listing.path.string(), ": the workers see other files there than this process");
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
        if (options_.shape != "point") points_ = {};
    }
    if (points_.size() > 0) result_.objects = std::move(points_);
    return std::move(result_);
}

}  // namespace detmetrics::io
