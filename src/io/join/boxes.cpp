// What the numbers of a box mean, by the evidence of the other side's boxes.
#include <algorithm>
#include <cmath>
#include <functional>

#include "detmetrics/metrics/misreadings.hpp"
#include "io/formats/collector.hpp"
#include "io/join/join.hpp"

namespace detmetrics::io {
namespace {

/// A row's box under some reading, in the units of its side.
using Reread = std::function<Box(const Objects&, Index)>;

/// The four numbers of the file, which were taken as `format`.
std::array<double, 4> numbers_of(const Box& box, BoxFormat format) {
    if (format == BoxFormat::xyxy) return {box.x, box.y, box.right(), box.bottom()};
    const Point first = format == BoxFormat::xywh ? Point{box.x, box.y} : box.centre();
    return {first.x, first.y, box.width, box.height};
}

/// It may come out inside out.
Box box_as(const Box& box, BoxFormat taken, BoxFormat meant) {
    const auto [a, b, c, d] = numbers_of(box, taken);
    return meant == BoxFormat::xyxy ? Box{a, b, c - a, d - b} : make_box(meant, a, b, c, d);
}

constexpr std::array<std::string_view, 3> box_meanings{"corners", "a corner and a size",
                                                       "a centre and a size"};

std::string meaning_of(BoxFormat format) {
    return std::string(box_meanings.at(static_cast<std::size_t>(format)));
}

/// A sample of both sides' objects, laid over each other.
class Overlay {
public:
    explicit Overlay(const Join& join, const Placement* placement = nullptr)
        : join_(join),
          placement_(placement),
          sample_(join.truth.objects, join.detections.objects, join.truth.images.size(),
                  [this](Index row) { return image_of(join_.detections, row); }) {}

    [[nodiscard]] const BoxSample& sample() const { return sample_; }

    /// With `reread` applied to `side`.
    [[nodiscard]] std::size_t fits(const Annotations* side = nullptr,
                                   const Reread& reread = {}) const {
        const auto box_in = [&](const Annotations& own) {
            return [&](Index row) {
                return comparable(own, row,
                                  &own == side ? reread(own.objects, row) : own.objects.box[row]);
            };
        };
        return sample_.fits(box_in(join_.truth), box_in(join_.detections),
                            [this](const Box& a, const Box& b) { return overlap(a, b); });
    }

    [[nodiscard]] Box comparable(const Annotations& side, Index row, const Box& box) const {
        const bool by_time =
            join_.is_sound() &&
            std::min(join_.truth.objects.domain, join_.detections.objects.domain) == Domain::time;
        if (by_time) return {box.x, 0, box.width, 1};
        const ImageSize size = join_.truth.images.pixels[image_of(side, row)];
        return side.objects.normalised && size.known() ? size.in_pixels(box) : box;
    }

    /// IoU. For points, what makes those within the distance, or the box, close.
    [[nodiscard]] double overlap(const Box& a, const Box& b) const {
        if (!join_.truth.objects.points && !join_.detections.objects.points)
            return similarity(a, b);
        const double reach = join_.options.distance.value_or(std::max({a.width, b.width, 2.0}) / 2);
        return 1 - (1 - BoxSample::close) *
                       std::hypot(a.centre().x - b.centre().x, a.centre().y - b.centre().y) /
                       std::max(reach, 1e-9);
    }

private:
    [[nodiscard]] Index image_of(const Annotations& side, Index row) const {
        const Index image = side.objects.image[row];
        return placement_ == nullptr || &side == &join_.truth ? image : (*placement_)[image];
    }

    const Join& join_;
    const Placement* placement_;
    BoxSample sample_;
};

void reread_all(Annotations& side, const Reread& reread) {
    Objects& objects = side.objects;
    for (Index row = 0; row < objects.size(); ++row) {
        located([&] { return concat(side.source, ", box ", row + 1); },
                [&] { validate(objects.box[row] = reread(objects, row)); });
    }
}

void settle_sizes(Join& join, const OtherSizes& sizes) {
    const Images& images = join.truth.images;
    Annotations& side = join.detections;
    if (sizes.empty() || side.objects.normalised || join.truth.objects.normalised ||
        side.objects.size() == 0)
        return;
    OptionalColumn<ImageSize> seen;
    bool same_shape = true;
    for (const auto& [image, size] : sizes) {
        seen.set(image, size);
        const ImageSize own = images.pixels[image];
        same_shape =
            same_shape && std::abs(size.width * own.height / (size.height * own.width) - 1) < 0.02;
    }
    const Reread scaled = [&](const Objects& objects, Index row) {
        const Index image = objects.image[row];
        return seen[image].known()
                   ? images.pixels[image].in_pixels(seen[image].in_shares(objects.box[row]))
                   : objects.box[row];
    };
    // Only the resized images have anything to say.
    Placement resized(images.size(), none);
    for (const auto& entry : sizes) resized[entry.first] = entry.first;
    const Overlay overlay(join, &resized);
    if (std::ranges::none_of(side.objects.image, [&](Index image) { return seen[image].known(); }))
        return;
    const auto text = [](const ImageSize& size) { return concat(size.width, 'x', size.height); };
    const auto [first, size] = sizes.front();
    const std::string_view remedy = "make the sizes agree";
    const Question question{
        .source = side.source,
        .subject = concat("the boxes on ", counted(sizes.size(), "image"),
                          " of another size than the truth states (", images.name(first), " is ",
                          text(size), ", not ", text(images.pixels[first]), ")"),
        .cases = overlay.sample().cases(),
        .noun = "truth",
        .readings = {{"drawn at that size", concat(remedy), overlay.fits(&side, scaled)},
                     {"drawn at the truth's size", concat(remedy), overlay.fits()}},
        .standing = same_shape ? Standing::usual : Standing::equal};
    const std::size_t said = join.notes.size();
    if (decide(question, join.notes) == 1) return;
    if (!side.objects.outline.unused() || !side.objects.drawn.unused())
        throw Error(question.text());
    if (join.notes.size() == said) join.notes.push_back(concat("scaled ", question.subject));
    reread_all(side, scaled);
    side.objects.stated_area = OptionalColumn<double>(-1);
}

/// One doubt about the boxes of one side.
struct Alternative {
    Annotations* side;
    Reading reading;
    Reread reread;
    bool may_take = false;  ///< Nothing in the file speaks against it.
};

bool is_tiny(const Annotations& side) {
    const auto within = [](const Box& box) {
        return std::max({box.x, box.y, box.width, box.height}) <= largest_share;
    };
    const auto fraction = [](const Box& box) { return box.width != std::floor(box.width); };
    return std::ranges::all_of(side.objects.box, within) &&
           std::ranges::any_of(side.objects.box, fraction);
}

/// The option that gives `side` this format, and leaves the other side as it is.
std::string format_remedy(const Join& join, const Annotations& side, BoxFormat format) {
    const Doubts& truth = join.truth.doubts;
    const Doubts& detections = join.detections.doubts;
    if (&side == &join.truth)
        return concat("pass --box-format ", name_in(format), ',',
                      name_in(detections.box_format.value_or(BoxFormat::xywh)));
    const bool alone =
        !truth.open_boxes && (detections.open_boxes || join.detections.images.own_ids);
    return concat("pass --box-format ",
                  alone ? "" : concat(name_in(truth.box_format.value_or(BoxFormat::xywh)), ','),
                  name_in(format));
}

void add_box_alternatives(Join& join, Annotations& side, std::vector<Alternative>& all) {
    const Doubts& doubts = side.doubts;
    const std::vector<BoxFormat>& stated = join.inputs.box_format;
    // One format for two files that both leave it open may have been meant for only one of them.
    const bool shared = stated.size() == 1 && join.truth.doubts.box_format_stated &&
                        join.detections.doubts.box_format_stated;
    if (!doubts.box_format || (doubts.box_format_stated && !shared)) return;
    const BoxFormat taken = *doubts.box_format;
    for (const BoxFormat meant : {BoxFormat::xyxy, BoxFormat::xywh, BoxFormat::cxcywh}) {
        if (meant == taken || (shared && meant != BoxFormat::xywh)) continue;
        const bool may_take = shared || (doubts.open_boxes && meant != BoxFormat::xyxy) ||
                              (stated.size() == 1 && stated[0] == meant);
        all.push_back({&side,
                       {meaning_of(meant), format_remedy(join, side, meant)},
                       [=](const Objects& objects, Index row) {
                           return box_as(objects.box[row], taken, meant);
                       },
                       may_take});
    }
    if (shared || &side == &join.truth) return;
    for (const BoxFormat meant : {taken, BoxFormat::xyxy}) {
        all.push_back({&side,
                       {concat(meaning_of(meant), ", with y before x"), "swap them in the file"},
                       [=](const Objects& objects, Index row) {
                           const Box box = box_as(objects.box[row], taken, meant);
                           return Box{box.y, box.x, box.height, box.width};
                       }});
        if (taken == BoxFormat::xyxy) break;
    }
    if (side.format != "yolo" || !side.objects.scored()) return;
    all.push_back(
        {&side,
         {"a score, and then a centre and a size", "pass --detections-format text-cxcywh"},
         [=](const Objects& objects, Index row) {
             const auto numbers = numbers_of(objects.box[row], taken);
             return Box::from_centre(numbers[1], numbers[2], numbers[3], objects.score[row]);
         }});
}

/// A header without a unit is taken for seconds or Hz.
void add_unit_alternatives(Annotations& side, std::vector<Alternative>& all) {
    if (side.doubts.taken.contains("frequency")) {
        all.push_back({&side,
                       {"in kHz", "end their headers in (kHz)"},
                       [](const Objects& objects, Index row) {
                           return ImageSize{1, 1e3}.in_pixels(objects.box[row]);
                       }});
    }
    all.push_back({&side,
                   {"in milliseconds", "give them in seconds, or end their headers in (ms)"},
                   [](const Objects& objects, Index row) {
                       return ImageSize{1e3, 1}.in_shares(objects.box[row]);
                   }});
}

/// Frequencies in kHz are all far below the other side's, whether or not any sound was found.
void require_same_band_unit(Join& join) {
    const auto highest = [](const Annotations* side) {
        return std::ranges::max(side->objects.box, {}, &Box::bottom).bottom();
    };
    if (join.truth.objects.domain != Domain::time_frequency ||
        join.detections.objects.domain != Domain::time_frequency)
        return;
    const auto [low, high] = std::ranges::minmax(join.sides(), {}, highest);
    const auto headers = low->doubts.taken.find("frequency");
    if (headers == low->doubts.taken.end() ||
        lowercase(headers->second[0]).find("hz") != not_found || 100 * highest(low) > highest(high))
        return;
    decide({.source = low->source,
            .subject = concat("the frequencies, which reach ", highest(low), " where those of ",
                              high->source, " reach ", highest(high), ","),
            .readings = {{"in Hz", "end their headers in (Hz)"},
                         {"in kHz", "end their headers in (kHz)"}}},
           join.notes);
}

/// Corners that are taken for a size run off their pictures, even if both sides have them so.
void require_boxes_on_pictures(Join& join) {
    Annotations& side = join.truth;
    if (side.doubts.box_format != BoxFormat::xywh || side.doubts.box_format_stated ||
        side.objects.normalised)
        return;
    std::size_t off = 0;
    for (Index row = 0; row < side.objects.size(); ++row) {
        const Box& box = side.objects.box[row];
        const ImageSize size = side.images.pixels[side.objects.image[row]];
        if (box.width <= box.x || box.height <= box.y || box.width > size.width + 1 ||
            box.height > size.height + 1)
            return;
        if (box.right() > 1.1 * size.width || box.bottom() > 1.1 * size.height) ++off;
    }
    if (5 * off < side.objects.size()) return;
    decide(
        {.source = side.source,
         .subject = "the boxes that run off their pictures",
         .cases = off,
         .noun = "box",
         .readings = {{meaning_of(BoxFormat::xywh), format_remedy(join, side, BoxFormat::xywh)},
                      {meaning_of(BoxFormat::xyxy),
                       "pass --box-format xyxy,xyxy or xyxy,xywh, for the truth and the detections",
                       off}},
         .standing = Standing::declared,
         .least = 3},
        join.notes);
}

void settle_layout(Join& join) {
    const Overlay overlay(join);
    const std::size_t as_read = overlay.fits();
    if (3 * as_read > overlay.sample().cases()) return;
    std::vector<Alternative> all;
    for (Annotations* side : {&join.detections, &join.truth}) {
        if (join.is_sound()) add_unit_alternatives(*side, all);
        if (!join.is_sound()) add_box_alternatives(join, *side, all);
    }
    for (Alternative& one : all) one.reading.fits = overlay.fits(one.side, one.reread);
    if (all.empty()) return;
    // Moving either side's boxes onto the other's fits alike. Then the detections' are in doubt.
    const auto weight = [&](const Alternative& one) {
        return (one.side == &join.truth ? 2 : 3) * one.reading.fits;
    };
    const Alternative& best = *std::ranges::max_element(all, {}, weight);
    const std::optional<BoxFormat> taken = best.side->doubts.box_format;
    const Reading declared =
        taken ? Reading{meaning_of(*taken), format_remedy(join, *best.side, *taken), as_read}
              : Reading{"in seconds and Hz", "", as_read};
    const Question question{.source = best.side->source,
                            .subject = join.is_sound() ? "the sounds" : "the boxes",
                            .cases = overlay.sample().cases(),
                            .noun = "truth",
                            .readings = {declared, best.reading},
                            .standing = best.may_take ? Standing::usual : Standing::declared,
                            .least = 2};
    if (decide(question, join.notes) == 1) reread_all(*best.side, best.reread);
}

}  // namespace

void restate_boxes(Annotations& side, BoxFormat format) {
    const std::optional<BoxFormat> taken = side.doubts.box_format;
    if (!taken || side.objects.points) return;
    side.doubts.box_format = format;
    side.doubts.box_format_stated = true;
    if (format == *taken) return;
    reread_all(side, [&](const Objects& objects, Index row) {
        return box_as(objects.box[row], *taken, format);
    });
}

std::pair<std::size_t, std::size_t> agreement(const Join& join, const Placement& placement) {
    const Overlay overlay(join, &placement);
    return {overlay.fits(), overlay.sample().cases()};
}

void settle_boxes(Join& join, const OtherSizes& sizes) {
    if (join.truth.objects.size() == 0 || join.detections.objects.size() == 0) return;
    if (join.is_sound()) require_same_band_unit(join);
    for (Annotations* side : join.sides()) {
        const Annotations& other = side == &join.truth ? join.detections : join.truth;
        const auto large = [](const Box& box) { return box.right() > 10 * largest_share; };
        if (!side->doubts.box_format || side->objects.normalised || side->objects.points ||
            !side->objects.outline.unused() || !is_tiny(*side) ||
            !(other.objects.normalised || std::ranges::any_of(other.objects.box, large)))
            continue;
        side->objects.normalised = true;
        join.notes.push_back(concat(side->source, " holds shares of the image"));
    }
    settle_sizes(join, sizes);
    const auto boxes_only = [](const Annotations* side) {
        return !side->objects.points && side->objects.outline.unused() &&
               side->objects.drawn.unused();
    };
    if (!std::ranges::all_of(join.sides(), boxes_only)) return;
    require_boxes_on_pictures(join);
    settle_layout(join);
}

LabelPairs label_pairs(const Join& join) {
    const Overlay overlay(join);
    const auto box = [&](const Annotations& side, Index row) {
        return overlay.comparable(side, row, side.objects.box[row]);
    };
    const Objects& detections = join.detections.objects;
    LabelPairs pairs;
    for (const BoxSample::Scene& scene : overlay.sample().scenes()) {
        for (const Index truth : scene.truths) {
            const Box truth_box = box(join.truth, truth);
            Index best = none;
            for (const Index row : scene.detections) {
                if (overlay.overlap(box(join.detections, row), truth_box) < 0.5) continue;
                if (best == none ||
                    (detections.scored() && detections.score[row] > detections.score[best]))
                    best = row;
            }
            if (best != none)
                pairs.emplace_back(join.truth.objects.label[truth], detections.label[best]);
        }
    }
    return pairs;
}

}  // namespace detmetrics::io
