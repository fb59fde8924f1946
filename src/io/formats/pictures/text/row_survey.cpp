// Finds the layout of a folder's rows from the first of them.
#include <algorithm>
#include <set>
#include <utility>

#include "detmetrics/core/decide.hpp"
#include "io/formats/pictures/text/pose_rows.hpp"
#include "io/formats/pictures/text/row_layout.hpp"

namespace detmetrics::io {
namespace {

bool could_be_track(double number) { return number >= 1 && is_whole(number); }

std::string rows_format(BoxFormat four) { return concat("text-", name_in(four)); }

/// A place for the score, and a meaning for the other four numbers.
struct BoxReading {
    BoxFormat four;
    bool score_first;

    [[nodiscard]] Numbers box(Numbers row) const {
        return score_first ? row.last(4) : row.first(4);
    }

    /// Whether a box in shares is the right way round and lies within its image.
    [[nodiscard]] bool fits(Numbers row) const {
        const auto within = [&](double place, double other) {
            const double low = four == BoxFormat::cxcywh ? place - other / 2 : place;
            const double high = four == BoxFormat::xyxy ? other : low + other;
            return low >= -0.02 && low <= high && high <= 1.02;
        };
        const Numbers numbers = box(row);
        return within(numbers[0], numbers[2]) && within(numbers[1], numbers[3]);
    }
};

/// The first rows of a folder, and the questions that they answer.
class RowSurvey {
public:
    RowSurvey(const Listing& labels, const ReadOptions& options, std::vector<std::string>& notes)
        : source_(labels.path.string()), options_(options), notes_(notes) {
        // A last number of 1 may be a score or a track, until another shows which.
        bool only_ones = true;
        const auto enough = [&] { return rows_.size() >= (only_ones ? 10'000 : 1000); };
        for (std::size_t file = 0; file < labels.files.size() && !enough(); ++file) {
            const std::string path = labels.path_of(labels.files[file]);
            for_label_rows(File(path), [&](Words words, std::size_t line) {
                if (enough() || words.size() < 5) return;
                if (rows_.empty()) layout_.numbered = is_numeral(words[0]);
                const Numbers row = numbers_in(words);
                rows_.emplace_back(row.begin(), row.end());
                file_of_.push_back(file);
                only_ones = only_ones && row.back() == 1;
                const bool in_pixels =
                    std::ranges::max(row.first(4)) > largest_share &&
                    std::ranges::max(row.subspan(row.size() > 4 ? 1 : 0, 4)) > largest_share;
                if (in_pixels && in_pixels_++ == 0)
                    first_in_pixels_ = concat(path, ", line ", line);
            });
        }
        for (const Numbers row : rows_) {
            if (row.size() <= 5) boxes_.push_back(row);
        }
    }

    RowLayout layout(std::optional<std::size_t> keypoint_numbers) && {
        const std::string& stated = options_.format;
        const bool yolo = stated.starts_with("yolo");
        layout_.format = yolo ? "yolo" : stated;
        layout_.shares = yolo || 2 * in_pixels_ <= rows_.size();
        if (stated.starts_with("text-"))
            layout_.four = parse_enum<BoxFormat>("format", stated.substr(5), names_of<BoxFormat>);
        if (!yolo) place_score();
        if (stated.empty() && layout_.shares) question_shares();
        if (stated.empty() && !layout_.shares) question_pixels();
        if (layout_.format == "yolo" && stated != "yolo-segment") {
            layout_.keypoint_numbers = count_keypoint_numbers(
                rows_, keypoint_numbers, stated == "yolo-pose", shape_question(), notes_);
        }
        name_extras();
        if (stated != "yolo-segment") refuse_triangles();
        return std::move(layout_);
    }

private:
    [[nodiscard]] std::string format_option(std::string_view format) const {
        return concat(options_.side == Side::truth ? "--truth" : "--detections", "-format ",
                      format);
    }

    template <class Test>
    [[nodiscard]] std::size_t count_boxes(const Test& test) const {
        return static_cast<std::size_t>(std::ranges::count_if(boxes_, test));
    }

    [[nodiscard]] Question shape_question() const {
        return {.source = source_,
                .subject = "the long rows",
                .noun = "row",
                .readings = {{"boxes with keypoints", "pass " + format_option("yolo-pose")},
                             {"outlines", "pass " + format_option("yolo-segment")}}};
    }

    /// The score is where its values are possible. Shares may allow both places.
    void place_score() {
        const auto impossible = [&](bool first) {
            return count_boxes([&](Numbers row) {
                const double score = first ? row.front() : row.back();
                const double other_end = first ? row.back() : row.front();
                return row.size() == 5 &&
                       (layout_.shares ? other_end > largest_share : score < 0 || score > 1);
            });
        };
        const std::size_t not_first = impossible(true);
        const std::size_t not_last = impossible(false);
        const bool usually_last = options_.format.empty() && layout_.shares && layout_.numbered;
        layout_.extra_first = not_first == not_last ? !usually_last : not_first < not_last;
    }

    /// Detectors clip their boxes, so many that hang over the edge speak for another reading.
    bool fits_better(BoxReading rival, Question question) {
        const BoxReading usual{BoxFormat::cxcywh, layout_.extra_first};
        question.source = source_;
        question.noun = "doubtful row";
        for (const Numbers row : boxes_) {
            if (usual.fits(row) && rival.fits(row)) continue;
            ++question.cases;
            if (usual.fits(row)) ++question.readings[0].fits;
            if (rival.fits(row)) ++question.readings[1].fits;
        }
        question.least = std::max({question.least, boxes_.size() / 10, question.cases * 4 / 5});
        return decide(question, notes_) == 1;
    }

    void question_shares() {
        const bool first = layout_.extra_first;
        const auto as_given = [&] {
            return "pass " + format_option(layout_.extra_first ? "text-cxcywh" : "yolo");
        };
        if (fits_better(
                {BoxFormat::cxcywh, !first},
                {.subject = "the score",
                 .readings = {{}, {first ? "the last number" : "the first after the class"}},
                 .standing = Standing::usual,
                 .least = boxes_.size() <= 2 ? 2U : 3U}))
            layout_.extra_first = !first;
        // One --box-format may be meant for the other side, so here it needs the rows' support.
        for (const BoxFormat rival : {BoxFormat::xyxy, BoxFormat::xywh}) {
            if (options_.box_format.value_or(rival) != rival) continue;
            const bool corners = rival == BoxFormat::xyxy;
            if (fits_better({rival, layout_.extra_first},
                            {.subject = "its boxes, many of which hang over the edge,",
                             .readings = {{"centres and sizes", as_given()},
                                          {corners ? "corners" : "left, top, width and height",
                                           "pass " + format_option(rows_format(rival))}},
                             .standing = options_.box_format ? Standing::usual : Standing::declared,
                             .least = options_.box_format ? 1U
                                      : corners           ? 3U
                                                          : 10U}))
                layout_.four = rival;
        }
        const bool scored = count_boxes([](Numbers row) { return row.size() == 5; }) > 0;
        layout_.extra_first = layout_.extra_first && scored;
        const bool yolo = !layout_.extra_first && layout_.four == BoxFormat::cxcywh;
        layout_.format = yolo ? "yolo" : rows_format(layout_.four);
    }

    void question_pixels() {
        layout_.four = options_.box_format.value_or(BoxFormat::xywh);
        layout_.format = rows_format(layout_.four);
        if (options_.box_format) return;
        const BoxReading corners{BoxFormat::xyxy, layout_.extra_first};
        const std::size_t inverted = count_boxes([&](Numbers row) {
            const Numbers box = corners.box(row);
            return box[2] < box[0] || box[3] < box[1];
        });
        // A row that starts with a class number and has no score before its box may be bad YOLO.
        const bool scored = count_boxes([](Numbers row) { return row.size() == 5; }) > 0;
        const bool bare = !layout_.numbered || (scored && layout_.extra_first);
        if (!bare || inverted < std::max<std::size_t>(2, rows_.size() / 4)) {
            throw Error(first_in_pixels_,
                        ": these are pixel values, but YOLO rows hold shares of the image, from 0 "
                        "to 1.\nIf they are corners, pass ",
                        format_option("text-xyxy"),
                        "; if left, top, width and height, text-xywh; if a centre and a size, "
                        "text-cxcywh; if a frame and a track come first, mot.\nOr pass "
                        "--box-format xyxy, xywh or cxcywh");
        }
    }

    /// Ids are whole numbers, and none is twice in one image.
    void name_extras() {
        std::set<std::pair<std::size_t, double>> seen;
        std::vector<double> lone;
        std::vector<Numbers> even;
        bool ids = true;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            const Numbers row = rows_[i];
            const std::size_t size = row.size() - layout_.keypoint_numbers;
            if (size % 2 == 0 && size > 4) even.push_back(row);
            if (size % 2 == 0) continue;
            const double extra = lone.emplace_back(layout_.extra_first ? row.front() : row.back());
            ids = ids && is_whole(extra) &&
                  (extra == -1 || (extra >= 0 && seen.emplace(file_of_[i], extra).second));
        }
        const bool truth = options_.side == Side::truth;
        const auto above_one = [](double number) { return number > 1; };
        // Ultralytics leaves the id out until a track is confirmed.
        layout_.extra_is_track =
            ids && !lone.empty() &&
            (std::ranges::any_of(lone, above_one) || lone.size() + even.size() < rows_.size());
        // An outline's last corner may lie on the lower edge, at 1.
        layout_.score_and_track =
            !even.empty() && std::ranges::all_of(even, could_be_track, &Numbers::back) &&
            (std::ranges::any_of(even, above_one, &Numbers::back) || layout_.keypoint_numbers > 0 ||
             (!truth && (even.size() >= 3 || even[0].size() == 6)));
        if (layout_.extra_is_track || layout_.score_and_track) {
            notes_.push_back(concat("in ", source_, " took the ",
                                    layout_.extra_first ? "second" : "last",
                                    " value of a row as a track's id"));
        }
        const auto odd = std::ranges::find_if(lone, [](double x) { return x < 0 || x > 1; });
        if (truth && !layout_.extra_is_track && odd != lone.end()) {
            throw Error(source_, ": rows have a value more than their shape needs, such as ", *odd,
                        ", which is no score and no track's id. If it is an angle, write each box "
                        "as its four corners");
        }
    }

    /// Six numbers make a triangle, but nobody draws only those.
    void refuse_triangles() const {
        const auto six = [](Numbers row) { return row.size() == 6; };
        if (layout_.format != "yolo" || layout_.score_and_track || layout_.keypoint_numbers > 0 ||
            rows_.size() < 3 || !std::ranges::all_of(rows_, six))
            return;
        throw Error(
            source_,
            ": every row has two numbers after its box. If one is an angle, write each box "
            "as its four corners; if both are scores, keep one. If these are triangles, pass ",
            format_option("yolo-segment"));
    }

    std::string source_;
    const ReadOptions& options_;
    std::vector<std::string>& notes_;
    std::vector<std::vector<double>> rows_;  ///< Those with four numbers or more.
    std::vector<std::size_t> file_of_;
    std::vector<Numbers> boxes_;  ///< Those with four or five.
    std::size_t in_pixels_ = 0;
    std::string first_in_pixels_;
    RowLayout layout_;
};

}  // namespace

RowLayout find_row_layout(const Listing& labels, const ReadOptions& options,
                          std::optional<std::size_t> keypoint_numbers,
                          std::vector<std::string>& notes) {
    return RowSurvey(labels, options, notes).layout(keypoint_numbers);
}

}  // namespace detmetrics::io
