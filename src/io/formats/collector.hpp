// What the readers hand over, an object or an image at a time, and its one way into the tables.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "detmetrics/geometry/ring.hpp"
#include "detmetrics/io/annotations.hpp"
#include "io/parse/files.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {

using Fields = std::vector<std::pair<std::string, std::string>>;

/// The class of objects whose file gives them none.
inline constexpr std::string_view unnamed_class = "object";

/// A share of the image may pass 1 a little, where a box hangs over the edge.
inline constexpr double largest_share = 1.5;

/// One object.
struct Mark {
    enum class Form : std::uint8_t { box, point, outline };

    std::string label{};
    Box box{};
    Form form = Form::box;
    std::optional<double> score{};
    Role role = Role::object;
    Fields attributes{};
    std::size_t record = 0;     ///< Its number in the file, from 1.
    std::vector<Ring> rings{};  ///< Of an outline, whose bounds are `box`.

    void set_point(Point point);
    void add_outline(Ring ring);
    /// `upright` after a clockwise turn about `pivot`.
    void set_turned(const Box& upright, double degrees, Point pivot);
    void set_ellipse(Point centre, double radius_x, double radius_y, double degrees);
};

/// One image and its objects.
struct Frame {
    std::string name{};
    ImageSize size{};
    ImageState state = ImageState::complete;
    Fields conditions{};
    std::vector<Mark> marks{};

    /// Takes the picture's extension from the name that a label file states, if the two agree.
    /// The label file's own name counts, because the stated one goes stale when files are renamed.
    void take_extension(std::string_view stated);
};

class Collector {
public:
    explicit Collector(const ReadOptions& options) : options_(options) {}

    [[nodiscard]] Annotations& annotations() { return result_; }

    Index image(std::string_view name);
    /// Returns the object's row among those of its form, or `none` for a box of zeros, with which
    /// tools mark an empty frame.
    Index add(Index image, const Mark& mark);
    /// Errors say "`place`, `noun` N: ...", or start at `noun` if there is no place.
    void add(const Frame& frame, std::string_view noun, std::string_view place = {});

    /// Adds a frame for each of `files`, in order. `parse(file, frame)` runs on all threads, and
    /// gets a frame that is named after the file.
    void add_files(const Listing& listing, const std::vector<std::string>& files,
                   std::string_view noun, const std::function<void(const File&, Frame&)>& parse);

    Annotations finish(std::string_view source) &&;

private:
    const ReadOptions& options_;
    Annotations result_;
    Objects points_{.points = true};
    Index last_image_ = none;
    std::size_t zeros_ = 0;
};

}  // namespace detmetrics::io
