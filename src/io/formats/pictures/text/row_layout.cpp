#include "io/formats/pictures/text/row_layout.hpp"

#include <algorithm>

#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

std::string class_number(std::string_view word) {
    const double number = to_number(word).value_or(-1);
    if (!(number >= 0 && number < none) || !is_whole(number))
        throw Error("the class is '", word, "', but a class number is 0, 1, 2 and so on");
    return concat(static_cast<Index>(number));
}

}  // namespace

Numbers numbers_in(Words row) {
    thread_local std::vector<double> numbers;
    numbers.clear();
    for (const std::string_view word : row.subspan(1))
        numbers.push_back(parse_number(word, "the row"));
    return numbers;
}

void RowLayout::fill(Mark& mark, Words row) const {
    mark.label = numbered ? class_number(row[0]) : std::string(row[0]);
    Numbers numbers = numbers_in(row);
    const std::size_t least = 4 + keypoint_numbers;
    const bool outlines = format == "yolo" && keypoint_numbers == 0;
    if (numbers.size() < least ||
        (!outlines && numbers.size() > least + (score_and_track ? 2 : 1))) {
        throw Error("expected a class, ", least,
                    " coordinates and perhaps a score, but the row has ",
                    counted(row.size(), "value"));
    }
    const auto take = [&](bool first, bool track) {
        const double extra = first ? numbers.front() : numbers.back();
        numbers = numbers.subspan(first ? 1 : 0, numbers.size() - 1);
        if (!track) {
            mark.score = extra;
        } else if (!is_whole(extra)) {
            throw Error("earlier rows have a track's id where this one has ", extra);
        } else if (extra >= 0) {
            mark.attributes.emplace_back("track",
                                         concat(static_cast<std::int64_t>(std::min(extra, 1e18))));
        }
    };
    const auto extras = [&] { return numbers.size() - least; };
    if (score_and_track && extras() > 0 && extras() % 2 == 0) {
        take(false, true);
        take(extra_first, false);
    } else if (extras() % 2 == 1) {
        take(extra_first, extra_is_track);
    }
    if (!outlines) numbers = numbers.first(4);
    for (const double value : numbers) {
        if (shares && std::abs(value) > largest_share) {
            throw Error("the row holds ", value, ", which looks like a pixel value. ", format,
                        " rows hold shares of the image, from 0 to 1");
        }
    }
    if (numbers.size() > 4) return mark.add_outline(ring_of(numbers));
    mark.box = make_box(four, numbers[0], numbers[1], numbers[2], numbers[3]);
}

}  // namespace detmetrics::io
