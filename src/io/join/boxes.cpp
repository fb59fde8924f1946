// What the numbers of a box mean, by the evidence of the other side's boxes.
#include <algorithm>
#include <array>

#include "io/join/overlay.hpp"

namespace detmetrics::io {
namespace {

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

bool has_bare_boxes(const Annotations* side) {
    return !side->objects.points && side->objects.outline.unused() && side->objects.drawn.unused();
}

/// One doubt about the boxes of one side.
struct Alternative {
    Annotations* side;
    Reading reading;
    Reread reread;
    bool may_take = false;  ///< Nothing in the file speaks against it.
    std::vector<Index> found{};
};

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
    std::vector<Alternative> all;
    for (Annotations* side : {&join.detections, &join.truth}) {
        if (join.is_sound()) add_unit_alternatives(*side, all);
        if (!join.is_sound()) add_box_alternatives(join, *side, all);
    }
    if (all.empty()) return;
    const Overlay overlay(join);
    for (Alternative& one : all) one.found = overlay.found(one.side, one.reread);
    // Moving either side's boxes onto the other's fits alike. Then the detections' are in doubt.
    const auto weight = [&](const Alternative& one) {
        return (one.side == &join.truth ? 2 : 3) * one.found.size();
    };
    const Alternative& best = *std::ranges::max_element(all, {}, weight);
    const std::optional<BoxFormat> taken = best.side->doubts.box_format;
    const Reading declared =
        taken ? Reading{meaning_of(*taken), format_remedy(join, *best.side, *taken)}
              : Reading{"in seconds and Hz", ""};
    Question question{.source = best.side->source,
                      .subject = join.is_sound() ? "the sounds" : "the boxes",
                      .readings = {declared, best.reading},
                      .standing = best.may_take ? Standing::usual : Standing::declared};
    overlay.count(question, {overlay.found(), best.found});
    question.least = BoxSample::beyond_luck(question.cases);
    if (decide(question, join.notes) == 1) reread_all(*best.side, best.reread);
}

}  // namespace

void restate_boxes(Annotations& side, BoxFormat format) {
    const std::optional<BoxFormat> taken = side.doubts.box_format;
    if (!taken || !has_bare_boxes(&side)) return;
    side.doubts.box_format = format;
    side.doubts.box_format_stated = true;
    if (format == *taken) return;
    reread_all(side, [&](const Objects& objects, Index row) {
        return box_as(objects.box[row], *taken, format);
    });
}

void settle_boxes(Join& join, const OtherSizes& sizes) {
    if (join.truth.objects.size() == 0 || join.detections.objects.size() == 0) return;
    settle_units(join, sizes);
    if (!std::ranges::all_of(join.sides(), has_bare_boxes)) return;
    require_boxes_on_pictures(join);
    settle_layout(join);
}

}  // namespace detmetrics::io
