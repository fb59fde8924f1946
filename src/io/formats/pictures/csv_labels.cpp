// A table with a row per box, point or polygon. A row with no coordinates lists an image without.
// With no columns for coordinates, a row says only that its classes are in the image.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "detmetrics/core/decide.hpp"
#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/object_table.hpp"
#include "io/formats/presence/presence.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/names.hpp"
#include "io/parse/wkt.hpp"

namespace detmetrics::io {
namespace {

using Geometry = CsvColumns::Geometry;

bool is_blank_cell(std::string_view cell) {
    return cell.empty() || (!is_digit(cell.front()) &&
                            is_among(lowercase(cell), {"na", "n/a", "nan", "null", "none", "-"}));
}

class CsvReader {
public:
    CsvReader(const std::filesystem::path& path, const ReadOptions& options)
        : options_(options),
          collector_(options),
          table_(path.string(), options, collector_.annotations()) {
        if (columns_.of_sound())
            throw Error(table_.source(), ": it holds sounds, not boxes or points");
        for (const std::size_t column : columns_.others) {
            const std::string key = header_key(table_.header()[column]);
            Extra& extra = extras_.emplace_back(Extra{.column = column});
            if (key == "difficult") extra.role = Role::difficult;
            if (is_among(key, {"iscrowd", "isgroupof"})) extra.role = Role::crowd;
            if (key == "ignore") extra.role = Role::ignore;
            extra.of_image =
                truth_ && extra.role == Role::object &&
                !is_among(key, {"truncated", "occluded", "pose", "isoccluded", "id", "istruncated",
                                "isdepiction", "isinside", "area", "count"});
        }
    }

    Annotations read() && {
        collector_.annotations().objects.reserve(table_.expected_rows() * 9 / 8, !truth_);
        table_.for_each_row([&] { add_row(); });
        if (columns_.only_labels()) settle_blanks();
        Annotations result = std::move(collector_).finish(table_.source());
        for (Extra& extra : extras_) {
            const std::string name = composed(table_.header()[extra.column]);
            if (extra.of_image) {
                result.images.conditions[name] = std::move(extra.by_image);
            } else {
                result.objects.attributes[name] = std::move(extra.by_object);
            }
        }
        result.objects.normalised = fractions_ && largest_ <= largest_share;
        if (result.objects.normalised)
            result.notes.push_back(concat(table_.source(), " holds shares of the image"));
        if (columns_.only_labels()) {
            result.format = "labels";
            return result;
        }
        if (columns_.geometry == Geometry::corners) result.doubts.box_format = BoxFormat::xyxy;
        if (columns_.geometry == Geometry::centre_and_size)
            result.doubts.box_format = BoxFormat::cxcywh;
        if (columns_.geometry == Geometry::corner_and_size) doubt_corner(result);
        return result;
    }

private:
    /// Any other column. It is a condition if it never differs within an image.
    struct Extra {
        std::size_t column = 0;
        Role role = Role::object;
        bool of_image = false;
        Factor by_image{};
        Factor by_object{};
    };

    /// "x" and "y" may be a corner or a centre. Or a point, beside the size of its picture.
    void doubt_corner(Annotations& side) const {
        const auto header = [&](std::size_t i) { return table_.header()[columns_.coordinates[i]]; };
        side.doubts.box_format = BoxFormat::xywh;
        side.doubts.open_boxes = is_among(header_key(header(0)), {"x", "bboxx"});
        if (!side.doubts.open_boxes || options_.box_format || !columns_.image_size.empty()) return;
        constexpr double least_picture_side = 200;
        OptionalColumn<ImageSize> sizes;
        std::set<std::pair<double, double>> distinct;
        for (Index row = 0; row < side.objects.size(); ++row) {
            const Box& box = side.objects.box[row];
            const ImageSize size{box.width, box.height};
            const ImageSize earlier = sizes[side.objects.image[row]];
            if (std::min(box.width, box.height) < least_picture_side || box.x > box.width ||
                box.y > box.height || (earlier.known() && earlier != size))
                return;
            sizes.set(side.objects.image[row], size);
            distinct.emplace(box.width, box.height);
        }
        const std::vector<Box>& boxes = side.objects.box;
        if (distinct.size() == boxes.size() ||
            std::ranges::count(boxes, boxes[0]) == std::ssize(boxes))
            return;
        decide({.source = table_.source(),
                .subject = concat("'", header(2), "' and '", header(3),
                                  "', which are the same throughout an image,"),
                .readings = {{"the size of a box", "pass --box-format xywh or cxcywh"},
                             {"the size of the picture, beside points",
                              concat("pass --column image_width=", shell_word(header(2)),
                                     " --column image_height=", shell_word(header(3)),
                                     " --column x=", shell_word(header(0)))}}},
               side.notes);
    }

    void add_row() {
        Images& images = collector_.annotations().images;
        const Index known = images.size();
        const Index image = image_of_row();
        const std::vector<std::size_t>& size = columns_.image_size;
        if (!size.empty() && !images.pixels[image].known() && !is_blank_cell(table_.cell(size[0])))
            images.pixels.set(image, {table_.number(size[0]), table_.number(size[1])});
        const Index row = columns_.only_labels() ? add_labels(image)
                          : read_mark(image)     ? collector_.add(image, mark_)
                                                 : none;
        for (Extra& extra : extras_) {
            const std::string_view value = table_.cell(extra.column);
            if (row != none) extra.by_object.set(row, value);
            if (!extra.of_image || value.empty()) continue;
            const std::string_view earlier = image >= known ? "" : extra.by_image[image];
            if (earlier.empty()) {
                extra.by_image.set(image, value);
            } else if (earlier != value) {
                extra.of_image = spelling_key(earlier) == spelling_key(value);
            }
        }
    }

    Index image_of_row() {
        const std::string_view name = without_zero_fraction(table_.cell(columns_.image));
        if (columns_.only_labels() && is_audio(name)) {
            collector_.annotations().objects.domain = Domain::time;
            return collector_.image(recording_name(name));
        }
        const std::string_view folder = table_.cell(columns_.folder);
        return folder.empty() ? collector_.image(name)
                              : collector_.image(concat(folder, '/', name));
    }

    /// Returns the row of the last of the classes, which semicolons part, or `none`.
    Index add_labels(Index image) {
        const std::string_view cell = table_.cell(table_.label_column);
        const auto ticked = [&](const Extra& extra) {
            return is_among(header_key(table_.header()[extra.column]),
                            {"empty", "blank", "isblank"}) &&
                   parse_flag(table_.cell(extra.column), "empty");
        };
        if (means_nothing(cell)) {
            const bool said = !cell.empty() || std::ranges::any_of(extras_, ticked);
            says_empty_ = says_empty_ || said;
            if (!said) unsaid_.push_back(image);
            return none;
        }
        if (truth_ && means_unknown(cell)) {
            collector_.annotations().images.state.set(image, ImageState::unlabelled);
            return none;
        }
        Index row = none;
        for (std::string& label : split(cell, ';')) {
            if (!label.empty())
                row = collector_.add(image, {.label = std::move(label),
                                             .box = whole_image,
                                             .score = table_.score(),
                                             .role = Role::present});
        }
        return row;
    }

    /// Where empty frames are marked as such, an image with no label is one that nobody looked at.
    void settle_blanks() {
        Annotations& side = collector_.annotations();
        if (!truth_ || !says_empty_) return;
        std::vector<bool> occupied(side.images.size());
        for (const Index image : side.objects.image) occupied[image] = true;
        for (const Index image : unsaid_) {
            if (!occupied[image]) side.images.state.set(image, ImageState::unlabelled);
        }
    }

    /// Returns false if the row has no object.
    bool read_mark(Index image) {
        const std::string_view label = table_.cell(table_.label_column);
        const auto blank = [&](std::size_t column) { return is_blank_cell(table_.cell(column)); };
        if (std::ranges::all_of(columns_.coordinates, blank) ||
            (columns_.geometry == Geometry::wkt && !read_wkt())) {
            // Detections with a row for an image that has none have a row for every image.
            if (!truth_) collector_.annotations().images.complete = true;
            if (means_nothing(label)) return false;
            if (!truth_) throw Error("the detection of '", label, "' has no coordinates");
            collector_.annotations().images.state.set(image, ImageState::unboxed);
            collector_.annotations().doubts.boxless.emplace_back(image, label);
            return false;
        }
        if (columns_.geometry != Geometry::wkt) read_numbers(label);
        mark_.label = table_.label_column == not_found ? unnamed_class : label;
        mark_.score = table_.score();
        mark_.role = Role::object;
        for (const Extra& extra : extras_) {
            if (extra.role != Role::object &&
                parse_flag(table_.cell(extra.column), table_.header()[extra.column]))
                mark_.role = extra.role;
        }
        return true;
    }

    void read_numbers(std::string_view label) {
        std::array<double, 4> values{};
        for (std::size_t i = 0; i < columns_.coordinates.size(); ++i) {
            values[i] = table_.number(columns_.coordinates[i]);
            largest_ = std::max(largest_, std::abs(values[i]));
            fractions_ = fractions_ || values[i] != std::floor(values[i]);
        }
        const auto [a, b, c, d] = values;
        // DeepForest and others mark an empty frame with zeros, some with -1.
        const bool point = columns_.geometry == Geometry::point;
        if (a <= 0 && a == b &&
            (point ? table_.label_column != not_found && means_nothing(label) : a == c && a == d)) {
            mark_ = {};
            return;
        }
        if (point) mark_.set_point({a, b});
        if (columns_.geometry == Geometry::corners) mark_.box = Box::from_corners(a, b, c, d);
        if (columns_.geometry == Geometry::corner_and_size) mark_.box = {a, b, c, d};
        if (columns_.geometry == Geometry::centre_and_size)
            mark_.box = Box::from_centre(a, b, c, d);
    }

    bool read_wkt() {
        std::vector<Ring> rings = parse_wkt(table_.cell(columns_.coordinates[0]));
        if (rings.empty()) return false;
        const Box box = bounds_of(rings);
        const auto on_corner = [&](const Point& at) {
            return (at.x == box.x || at.x == box.right()) &&
                   (at.y == box.y || at.y == box.bottom());
        };
        mark_ = {.box = box};
        if (rings[0].size() == 1) {
            mark_.set_point(rings[0][0]);
        } else if (rings.size() > 1 || rings[0].size() != 4 ||
                   !std::ranges::all_of(rings[0], on_corner)) {
            for (Ring& ring : rings) mark_.add_outline(std::move(ring));
        }
        return true;
    }

    const ReadOptions& options_;
    bool truth_ = options_.side == Side::truth;
    Collector collector_;
    ObjectTable table_;
    const CsvColumns& columns_ = table_.columns;
    std::vector<Extra> extras_;
    Mark mark_;
    double largest_ = 0;
    bool fractions_ = false;
    bool says_empty_ = false;
    std::vector<Index> unsaid_;
};

}  // namespace

Annotations read_csv(const std::filesystem::path& path, const ReadOptions& options) {
    return CsvReader(path, options).read();
}

}  // namespace detmetrics::io
