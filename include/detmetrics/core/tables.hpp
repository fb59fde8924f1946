// The tables that every reader fills and every metric reads: images, and the objects on them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/core/columns.hpp"
#include "detmetrics/core/coordinates.hpp"
#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/error.hpp"
#include "detmetrics/core/exact.hpp"

namespace detmetrics {

/// Why an image may have no objects, other than being empty.
enum class ImageState : std::uint8_t {
    complete,    ///< Its objects are all there is. With none, it is an empty frame.
    unlabelled,  ///< Nobody has looked. Left out of scoring.
    unboxed,     ///< Known to hold an animal that has no box. Left out of scoring.
    failed,      ///< Inference failed. Its truths are misses, and it is never a clean empty frame.
};

/// What the coordinates measure. In sound an image is a recording: see geometry/time.hpp.
enum class Domain : std::uint8_t { picture, time, time_frequency };

/// What is compared. Those after `time_frequency` cannot be asked for by name.
enum class ShapeKind : std::uint8_t {
    box,
    point,
    polygon,
    mask,
    keypoints,
    time,
    time_frequency,
    tiny_box,
    custom
};

template <>
inline constexpr auto detail::names_of<ShapeKind> = std::to_array<std::string_view>(
    {"box", "point", "polygon", "mask", "keypoints", "time", "time-frequency"});

struct ImageSize {
    double width = 0;
    double height = 0;

    [[nodiscard]] bool known() const { return width > 0 && height > 0; }
    /// A box that is given in shares of this size.
    [[nodiscard]] Box in_pixels(const Box& box) const {
        return {box.x * width, box.y * height, box.width * width, box.height * height};
    }
    [[nodiscard]] Box in_shares(const Box& box) const {
        return {box.x / width, box.y / height, box.width / width, box.height / height};
    }
    bool operator==(const ImageSize&) const = default;
};

struct Images {
    Dictionary ids{};                    ///< Opaque: the format's own id, or else a relative path.
    OptionalColumn<std::string> file{};  ///< The picture's path, if the format has that and an id.
    OptionalColumn<ImageSize> pixels{};
    OptionalColumn<ImageState> state{};
    /// The labelled parts of a recording, in order and apart. Empty if they are not known.
    OptionalColumn<std::vector<TimeSpan>> scored_time{};
    Factors conditions{};
    OptionalColumn<char> assumed_empty{};  ///< Set for a picture that the labels do not mention.

    [[nodiscard]] Index size() const { return ids.size(); }

    /// What people call the image: its path if it has one.
    [[nodiscard]] const std::string& name(Index image) const {
        return file[image].empty() ? ids[image] : file[image];
    }

    /// Appends a row of another table, under an id that must be new here.
    Index append(const Images& other, Index other_row, std::string_view id) {
        const Index row = ids.intern(id);
        file.set(row, other.file[other_row]);
        pixels.set(row, other.pixels[other_row]);
        state.set(row, other.state[other_row]);
        scored_time.set(row, other.scored_time[other_row]);
        conditions.copy(row, other.conditions, other_row);
        assumed_empty.set(row, other.assumed_empty[other_row]);
        return row;
    }
};

/// What a truth asks of the detector.
enum class Role : std::uint8_t {
    object,     ///< To be found, once.
    difficult,  ///< As `object`, except that the VOC protocols neither ask for it nor punish it.
    crowd,      ///< A region of uncounted animals. Detections of its class there are ignored.
    ignore,     ///< As `crowd`, but marked COCO's other way, which pycocotools overlooks.
    anything,   ///< A region in which detections of every class are ignored.
    blank,      ///< An animal with no keypoint labelled. One detection on it is ignored.
    present,    ///< It is somewhere in the image. Only presence can be scored with it.
    vague,      ///< It is named at a higher rank than is scored. As a truth it is like `blank`.
};

namespace detail {

/// The exact form of a shape that its bounding box does not describe: see geometry/shape.hpp.
struct Outline {
    Outline() = default;
    Outline(const Outline&) = delete;
    Outline& operator=(const Outline&) = delete;
    virtual ~Outline() = default;

    [[nodiscard]] virtual ShapeKind kind() const = 0;
    [[nodiscard]] virtual std::string_view measure() const = 0;
    [[nodiscard]] virtual double own_area() const = 0;
    [[nodiscard]] virtual double margin_at(double /*least*/) const { return 0; }
    /// May be 0 where the similarity is under `least`.
    [[nodiscard]] virtual double similarity_to(const Outline& truth, double least) const = 0;
    [[nodiscard]] virtual double share_in(const Outline& region) const = 0;
};

}  // namespace detail

/// The box of an object that has no place.
inline constexpr Box whole_image{0, 0, 1, 1};

/// Truths or detections, a row each.
struct Objects {
    std::vector<Index> image{};
    std::vector<Index> label{};
    std::vector<Box> box{};       ///< Bounds. Those of a point have no width or height.
    std::vector<double> score{};  ///< Empty for truths, and for detections that have no scores.
    OptionalColumn<double> stated_area{-1};  ///< A mask's area, say. Negative if none was given.
    OptionalColumn<Role> role{};
    OptionalColumn<std::shared_ptr<const detail::Outline>> outline{};
    /// The parts of an outline as a file drew them, until the join makes a polygon or mask of them.
    OptionalColumn<std::vector<std::vector<Point>>> drawn{};
    Factors attributes{};
    bool points = false;    ///< The objects are points, so they have no size and no IoU.
    bool windowed = false;  ///< They are a classifier's windows of time, not sounds' own extents.
    /// If set, rows of one class at most this far apart in x are one object: see prepare/songs.hpp.
    std::optional<double> merge_gap{};

    [[nodiscard]] Index size() const { return detail::size_of(image); }
    [[nodiscard]] bool scored() const { return score.size() == image.size(); }

    /// Whether there are objects, and none of them has a place in its image.
    [[nodiscard]] bool unplaced() const {
        for (Index row = 0; row < size(); ++row) {
            if (role[row] != Role::present &&
                !(role[row] == Role::vague && box[row] == whole_image))
                return false;
        }
        return size() > 0;
    }

    /// Appends an object that has no place, and returns its row.
    Index add_present(Index on_image, Index of_class,
                      std::optional<double> confidence = std::nullopt) {
        const Index row = add(on_image, of_class, whole_image, confidence);
        role.set(row, Role::present);
        return row;
    }

    void reserve(std::size_t rows, bool with_scores) {
        image.reserve(rows);
        label.reserve(rows);
        box.reserve(rows);
        if (with_scores) score.reserve(rows);
    }

    /// Appends an object and returns its row. This is the validation that all input goes through.
    Index add(Index on_image, Index of_class, const Box& bounds,
              std::optional<double> confidence = std::nullopt) {
        detail::validate(bounds);
        if (confidence && !std::isfinite(*confidence)) throw Error("the score is ", *confidence);
        if (confidence ? !scored() : !score.empty()) {
            throw Error(confidence ? "this detection has a score but earlier ones have none"
                                   : "this detection has no score but earlier ones have");
        }
        if (size() == detail::none - 1) throw Error("there are more than ", size(), " objects");
        if (confidence) score.push_back(*confidence);
        image.push_back(on_image);
        label.push_back(of_class);
        box.push_back(bounds);
        return size() - 1;
    }

    /// Appends a row of another table, on the given image and class of this one.
    void append(const Objects& other, Index other_row, Index on_image, Index of_class) {
        append(other, std::span(&other_row, 1), on_image, [of_class](Index) { return of_class; });
    }

    /// The same for many rows, a column at a time. Both tables have scores, or neither has.
    template <class Relabel>
    void append(const Objects& other, std::span<const Index> rows, Index on_image,
                const Relabel& relabel) {
        const Index first = size();
        if (rows.size() >= detail::none - first)
            throw Error("there are more than ", detail::none - 1, " objects");
        image.insert(image.end(), rows.size(), on_image);
        for (const Index row : rows) label.push_back(relabel(other.label[row]));
        for (const Index row : rows) box.push_back(other.box[row]);
        if (other.scored())
            for (const Index row : rows) score.push_back(other.score[row]);
        stated_area.copy(first, other.stated_area, rows);
        role.copy(first, other.role, rows);
        outline.copy(first, other.outline, rows);
        drawn.copy(first, other.drawn, rows);
        for (Index i = 0; i < rows.size() && !other.attributes.empty(); ++i)
            attributes.copy(first + i, other.attributes, rows[i]);
    }

    /// Keeps the rows for which `wanted(row)` holds.
    template <class Wanted>
    void keep_if(const Wanted& wanted) {
        std::vector<Index> rows;
        for (Index row = 0; row < size(); ++row) {
            if (wanted(row)) rows.push_back(row);
        }
        detail::keep_rows(image, rows);
        detail::keep_rows(label, rows);
        detail::keep_rows(box, rows);
        detail::keep_rows(score, rows);
        stated_area.keep(rows);
        role.keep(rows);
        outline.keep(rows);
        drawn.keep(rows);
        attributes.keep(rows);
    }
};

/// The counts of the detections that score at least `score`.
struct Step {
    double score = 0;
    std::int64_t tp = 0;
    std::int64_t fp = 0;
};

/// Truths and detections on the same images and classes.
struct Dataset {
    Images images{};
    Dictionary classes{};
    Objects truths{};
    Objects detections{};
    bool in_pixels = true;  ///< False if coordinates are shares of images whose size is unknown.
    Named<double> latency_ms{};  ///< Per image, if the detections record it: "total_p95", say.
    std::vector<std::string> notes{};     ///< What was read, and how the two sides joined.
    std::vector<std::string> warnings{};  ///< What the user should check.
    Domain domain = Domain::picture;
    /// After prepare/presence.hpp, what a row of `images` is: "sequence", say. Otherwise empty.
    std::string unit{};
    bool every_unit = true;  ///< False if windows may be lacking, as a recording's end is unknown.
    /// Where the detections themselves depend on the threshold, no ranking of them gives a curve.
    /// These are then the counts at rising thresholds: of each class, and last of all together.
    std::vector<std::vector<Step>> remade_curves{};
    /// The similarities of detections whose outlines were not kept, by their row and the truth's.
    std::optional<std::map<std::pair<Index, Index>, double>> known_overlaps{};

    [[nodiscard]] bool is_sound() const { return domain != Domain::picture; }
    [[nodiscard]] ShapeKind shape() const {
        if (is_sound()) return domain == Domain::time ? ShapeKind::time : ShapeKind::time_frequency;
        for (const Objects* objects : {&truths, &detections}) {
            if (objects->outline[0]) return objects->outline[0]->kind();
        }
        return truths.points || detections.points ? ShapeKind::point : ShapeKind::box;
    }

    /// What messages call a row of `images`.
    [[nodiscard]] std::string_view image_noun() const {
        if (!unit.empty()) return unit;
        return is_sound() ? "recording" : "image";
    }
};

}  // namespace detmetrics
