#include "io/formats/pictures/text/benchmark_rows.hpp"

#include <algorithm>
#include <array>

#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

bool kitti_rule(BenchmarkRow& row, const RowContext& context) {
    if (lowercase(row.mark.label) != "dontcare") return true;
    row.mark.role = Role::anything;
    return context.side == Side::truth;
}

/// Its toolkit scores the classes 1 to 10. Class 0 is a region to ignore, and 11 is "others".
bool visdrone_rule(BenchmarkRow& row, const RowContext& context) {
    constexpr auto names = std::to_array<std::string_view>(
        {"ignored region", "pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle",
         "awning-tricycle", "bus", "motor", "others"});
    const auto number = to_number<std::size_t>(row.mark.label).value_or(names.size());
    if (number >= names.size())
        throw Error("the class is ", row.mark.label, ", but VisDrone's are 0 to 11");
    row.mark.label = names[number];
    row.mark.role = number == 0 ? Role::anything : row.switched_off ? Role::crowd : Role::object;
    return number == 0 ? context.side == Side::truth : number != 11;
}

/// As in TrackEval, a truth that is switched off is left out, but one detection is excused on a
/// look-alike of a pedestrian: a rider, a statue, a reflection.
bool mot_rule(BenchmarkRow& row, const RowContext& context) {
    Mark& mark = row.mark;
    if (!row.switched_off || context.own_classes) return !row.switched_off;
    if (mark.label == "0") {  // VisDrone's videos mark their regions so.
        mark.role = Role::anything;
        return true;
    }
    const bool look_alike = is_among(mark.label, {"2", "7", "8", "12"}) ||
                            (mark.label == "6" && context.video.find("MOT20") != not_found);
    mark.label = "1";
    mark.role = Role::blank;
    return look_alike;
}

constexpr auto layouts_of_benchmarks = std::to_array<BenchmarkLayout>({
    {"dota", FileFor::image, "x y x y x y x y class difficult", 9, 9, true},
    {"dota", FileFor::label, "image score x y x y x y x y", 10, 10, true},
    {"dota", FileFor::label, "image score x y x y", 6, 6, true},
    {"visdrone", FileFor::image, "x y width height flag class truncated occluded", 6, 8, false,
     visdrone_rule},
    {"visdrone", FileFor::video, "frame track x y width height flag class truncated occluded", 10,
     0, false, visdrone_rule},
    {"kitti", FileFor::image, "class truncated occluded - x y x y - - - - - - - score", 15, 15,
     true, kitti_rule},
    {"kitti", FileFor::video, "frame track class truncated occluded - x y x y - - - - - - - score",
     17, 17, true, kitti_rule, 0},
    {"mot", FileFor::video, "frame track x y width height flag class visibility", 6, 7, false,
     mot_rule},
    {"mot", FileFor::video, "frame track x y width height flag class - -", 10, 10, false, mot_rule},
});

std::string whole_text(double number, std::string_view name) {
    if (!is_whole(number) || std::abs(number) > largest_coordinate)
        throw Error("'", name, "' holds ", number, ", which is not a whole number");
    return concat(static_cast<std::int64_t>(number));
}

/// MOT's older rows end in a place in the world, where others have a class and small grades.
bool ends_in_place(Words row) {
    return row.size() == 10 && std::ranges::any_of(row.last(3), [](std::string_view word) {
               return !is_whole(parse_number(word, "the row"));
           });
}

}  // namespace

std::span<const BenchmarkLayout> benchmark_layouts() { return layouts_of_benchmarks; }

BenchmarkParser::BenchmarkParser(const BenchmarkLayout& layout)
    : layout_(&layout), names_(split(layout.columns, ' ')) {
    constexpr auto known =
        std::to_array<std::string_view>({"-", "class", "image", "frame", "track", "x", "y", "width",
                                         "height", "score", "flag", "difficult"});
    for (const std::string& name : names_)
        cells_.push_back(static_cast<Cell>(std::ranges::find(known, name) - known.begin()));
}

bool BenchmarkParser::takes(Words row) const {
    return row.size() >= layout_->least && row.size() <= cells_.size();
}

bool BenchmarkParser::is_shown_by(Words row) const {
    if (!takes(row) || layout_->telling == 0 || row.size() < layout_->telling) return false;
    bool in_pixels = false;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const Cell cell = cells_[i];
        if (cell == Cell::image) continue;
        if (is_numeral(row[i]) == (cell == Cell::label && layout_->named_classes)) return false;
        std::string pointed(row[i]);
        std::ranges::replace(pointed, ',', '.');
        const double number = to_number(pointed).value_or(0);
        if (cell == Cell::x || cell == Cell::y) in_pixels = in_pixels || number > largest_share;
        if (cell == Cell::width || cell == Cell::height) {
            if (number <= 1) return false;
            in_pixels = true;
        }
        if ((cell == Cell::frame || cell == Cell::track) && !is_whole(number)) return false;
        // Some detectors' scores are unbounded, but then the row has fillers.
        const bool filled =
            layout_->file_for == FileFor::video && (row[1] == "-1" || row.back() == "-1");
        if (cell == Cell::flag && number > 1 && !filled) return false;
    }
    return in_pixels;
}

bool BenchmarkParser::read(Words words, const RowContext& context, BenchmarkRow& row) const {
    if (!takes(words)) {
        throw Error("a ", layout_->name, " row is '", layout_->columns, "', but this one has ",
                    counted(words.size(), "value"));
    }
    Mark& mark = row.mark;
    mark.label = unnamed_class;
    std::array<double, 8> numbers{};
    std::size_t count = 0;
    bool sized = false;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto number = [&] { return parse_number(words[i], names_[i]); };
        Cell cell = cells_[i];
        // A truth's flag that is a fraction shows that the sides are swapped.
        if ((cell == Cell::flag || cell == Cell::difficult) &&
            (context.side == Side::detections || !is_whole(number())))
            cell = Cell::score;
        switch (cell) {
            case Cell::skipped: break;
            case Cell::image: row.image = words[i]; break;
            case Cell::frame: row.frame = number(); break;
            case Cell::flag: row.switched_off = number() == 0; break;
            case Cell::attribute: mark.attributes.emplace_back(names_[i], words[i]); break;
            case Cell::score:
                if (number() != -1) mark.score = number();
                break;
            case Cell::track:
                if (number() >= 0)
                    mark.attributes.emplace_back("track", whole_text(number(), "track"));
                break;
            case Cell::difficult:
                if (number() != 0) mark.role = Role::difficult;
                mark.attributes.emplace_back("difficult", number() != 0 ? "1" : "0");
                break;
            case Cell::label:
                if (layout_->named_classes) {
                    mark.label = words[i];
                } else if (number() >= 0 && !ends_in_place(words)) {
                    mark.label = whole_text(number(), "class");
                }
                break;
            default: sized = sized || cell == Cell::width; numbers[count++] = number();
        }
    }
    if (count > 4) {
        mark.add_outline(ring_of(numbers));
    } else {
        mark.box = sized ? Box{numbers[0], numbers[1], numbers[2], numbers[3]}
                         : Box::from_corners(numbers[0], numbers[1], numbers[2], numbers[3]);
    }
    return layout_->rule == nullptr || layout_->rule(row, context);
}

}  // namespace detmetrics::io
