// A text file per image, a row per object: YOLO's "class cx cy w h [score]" in shares of the image,
// or "class [score]" and then corners, a corner and a size, or a centre and a size.
#include <algorithm>
#include <optional>
#include <span>

#include "io/formats/collector.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/pictures/yolo_dataset.hpp"
#include "io/metadata/class_names.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Walks through the rows of a file, past blank lines and comments.
class LabelRows {
public:
    explicit LabelRows(std::string_view text) : rest_(text) {}

    [[nodiscard]] std::size_t line() const { return line_; }

    bool next() {
        while (!rest_.empty()) {
            const auto* const end =
                std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
            row_ = trimmed({rest_.begin(), end});
            rest_ = {end, rest_.end()};
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
            ++line_;
            if (!row_.empty() && !row_.starts_with('#')) return true;
        }
        return false;
    }

    /// Returns the class, whose name may have several words, and fills in the numbers after it.
    std::string_view parse(std::vector<double>& numbers) const {
        numbers.clear();
        std::string_view rest = row_;
        std::string_view label = take_word(rest);
        const bool named = !is_digit(label.front());
        while (!rest.empty()) {
            const std::string_view word = take_word(rest);
            if (named && numbers.empty() && word.find_first_of("0123456789+-.") != 0 &&
                !to_number(word)) {
                label = {label.begin(), word.end()};
            } else {
                numbers.push_back(parse_number(word, "the row"));
            }
        }
        return label;
    }

private:
    static std::string_view take_word(std::string_view& rest) {
        const auto* const end =
            std::ranges::find_if(rest, [](char c) { return c == ' ' || c == '\t'; });
        const std::string_view word(rest.begin(), end);
        rest = trimmed({end, rest.end()});
        return word;
    }

    std::string_view rest_;
    std::string_view row_;
    std::size_t line_ = 0;
};

/// What the first rows of a folder show of their layout.
struct RowSurvey {
    std::size_t rows = 0;
    std::size_t in_pixels = 0;
    std::string first_in_pixels{};
    bool named = false;
    /// Both by the place of the score: second, then last.
    struct Reading {
        std::size_t no_score = 0;
        std::size_t inverted = 0;     ///< If the numbers were corners.
        std::size_t overhanging = 0;  ///< If they were a centre and a size, in shares.
    } second{}, last{};
    std::size_t scored = 0;

    void add(std::string_view label, std::span<const double> numbers) {
        if (rows++ == 0) named = !to_number(label);
        if (numbers.size() < 4 || numbers.size() > 5) return;
        if (numbers.size() == 5) ++scored;
        if (std::ranges::max(numbers) > largest_share) ++in_pixels;
        count(second, numbers.last(4), numbers.front());
        count(last, numbers.first(4), numbers.back());
    }

    [[nodiscard]] bool score_is_last() const {
        return scored > 0 && last.no_score < second.no_score;
    }

    /// Throws Error if the numbers could as well be corners as sizes.
    [[nodiscard]] std::string format(Side side) const {
        if (2 * in_pixels <= rows) {
            const auto fits_better = [&](const Reading& one, const Reading& other) {
                return other.overhanging >= std::max<std::size_t>(3, rows / 10) &&
                       4 * one.overhanging < other.overhanging;
            };
            const bool yolo = named ? fits_better(last, second) : !fits_better(second, last);
            return yolo ? "yolo" : "text-cxcywh";
        }
        // A row that starts with a class number and has no score before its box may be bad YOLO.
        const bool bare = named || (scored > 0 && !score_is_last());
        const std::size_t inverted = (score_is_last() ? last : second).inverted;
        if (bare && inverted >= std::max<std::size_t>(2, rows / 4)) return "text-xywh";
        throw Error(first_in_pixels,
                    ": these are pixel values, but YOLO rows hold shares of the image, from 0 to 1."
                    "\nIf they are corners, pass --",
                    side == Side::truth ? "truth" : "detections",
                    "-format text-xyxy; if left, top, width and height, text-xywh");
    }

private:
    static void count(Reading& reading, std::span<const double> box, double score) {
        if (score < 0 || score > 1) ++reading.no_score;
        if (box[2] < box[0] || box[3] < box[1]) ++reading.inverted;
        if (std::max(std::abs(box[0] - 0.5) + box[2] / 2, std::abs(box[1] - 0.5) + box[3] / 2) >
            0.52)
            ++reading.overhanging;
    }
};

/// Calls `visit(label, numbers, line)` on each row of a file.
template <class Visit>
void for_label_rows(const File& file, const Visit& visit) {
    const std::string text = read_text(file);
    thread_local std::vector<double> numbers;
    LabelRows rows(text);
    located([&] { return concat(file.name(), ", line ", rows.line()); },
            [&] {
                while (rows.next()) {
                    const std::string_view label = rows.parse(numbers);
                    visit(label, std::span<const double>(numbers), rows.line());
                }
            });
}

RowSurvey survey_rows(const Listing& labels) {
    RowSurvey survey;
    for (const std::string& file : labels.files) {
        const std::string path = labels.path_of(file);
        for_label_rows(File(path), [&](std::string_view label, auto numbers, std::size_t line) {
            survey.add(label, numbers);
            if (survey.in_pixels == 1 && survey.first_in_pixels.empty())
                survey.first_in_pixels = concat(path, ", line ", line);
        });
        if (survey.rows >= 1000) break;
    }
    return survey;
}

struct RowLayout {
    std::string format;
    Side side;
    bool numbered;
    bool score_last;
    bool keypoints;
    bool yolo = format == "yolo";
    bool shares = yolo || format == "text-cxcywh";
    bool corners = format == "text-xyxy";

    void fill(Mark& mark, std::string_view label, std::span<const double> numbers) const {
        if (numbered) {
            const double number = to_number(label).value_or(-1);
            if (!(number >= 0 && number < none) || number != std::floor(number))
                throw Error("the class is '", label, "', but a class number is 0, 1, 2 and so on");
            mark.label = concat(static_cast<Index>(number));
        } else {
            mark.label = label;
        }
        if (numbers.size() < 4 || (!yolo && numbers.size() > 5)) {
            throw Error("expected a class, 4 coordinates and perhaps a score, but there are ",
                        counted(numbers.size() + 1, "value"));
        }
        numbers = take_score(mark, numbers);
        for (const double value : numbers) {
            if (shares && std::abs(value) > largest_share) {
                throw Error("the row holds ", value, ", which looks like a pixel value. ", format,
                            " rows hold shares of the image, from 0 to 1");
            }
        }
        if (numbers.size() > 4) return mark.add_outline(ring_of(numbers));
        const auto [a, b, c, d] = std::array{numbers[0], numbers[1], numbers[2], numbers[3]};
        mark.box = shares    ? Box::from_centre(a, b, c, d)
                   : corners ? Box::from_corners(a, b, c, d)
                             : Box{a, b, c, d};
    }

private:
    /// Returns the numbers that are left for the shape.
    std::span<const double> take_score(Mark& mark, std::span<const double> numbers) const {
        if (keypoints && side == Side::truth) return numbers.first(4);
        const bool tracked = side == Side::detections && numbers.size() == 6 && numbers[5] >= 1 &&
                             numbers[5] == std::floor(numbers[5]);
        if (tracked) numbers = numbers.first(5);
        if (numbers.size() % 2 == 0) return numbers;
        mark.score = score_last ? numbers.back() : numbers.front();
        return score_last ? numbers.first(numbers.size() - 1) : numbers.subspan(1);
    }
};

}  // namespace

bool starts_with_label_row(std::string_view text) {
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    LabelRows rows(text);
    std::vector<double> numbers;
    try {
        if (rows.next()) rows.parse(numbers);
    } catch (const Error&) {
        return numbers.size() >= 4;  // The text may end in the middle of a number.
    }
    return numbers.size() >= 4;
}

Annotations read_text_labels(const Listing& listing, const ReadOptions& options) {
    const YoloDataset dataset = find_yolo_dataset(listing, options);
    const RowSurvey survey = survey_rows(dataset.labels);
    const std::string format =
        options.format.empty() ? survey.format(options.side) : options.format;
    const RowLayout layout{format, options.side, !survey.named,
                           format == "yolo" || survey.score_is_last(), dataset.keypoints};
    std::optional<ClassNames> names;
    if (layout.numbered && !dataset.names.empty()) names.emplace(dataset.names);

    Collector collector(options);
    collector.add_files(
        dataset.labels, dataset.labels.files, "line", [&](const File& file, Frame& frame) {
            for_label_rows(file, [&](std::string_view label, auto numbers, std::size_t line) {
                Mark& mark = frame.marks.emplace_back(Mark{.record = line});
                layout.fill(mark, label, numbers);
                if (names) names->require(mark.label);
            });
        });
    Annotations result = std::move(collector).finish(listing.path.string());
    result.format = format;
    result.objects.normalised = layout.shares;
    result.images.pictures = dataset.pictures;
    if (!dataset.note.empty()) result.notes.push_back(dataset.note);
    if (!dataset.listed.empty()) {
        const std::size_t absent = dataset.listed.size() - dataset.labels.files.size();
        if (absent > 0)
            result.notes.push_back(concat(counted(absent, "image"), " had no label file"));
        result.images.ids = {};
        for (const std::string& picture : dataset.listed) result.images.ids.intern(picture);
        for (auto image = size_of(dataset.labels.files); image < result.images.size(); ++image) {
            result.images.assumed_empty.set(image, 1);
        }
        result.images.complete = true;
    }
    if (names) names->apply(result);
    return result;
}

}  // namespace detmetrics::io
