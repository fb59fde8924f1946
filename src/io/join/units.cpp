// The units of the two sides' boxes: pixels or shares, at which size, and Hz or kHz.
#include <algorithm>
#include <cmath>

#include "io/formats/collector.hpp"
#include "io/join/overlay.hpp"

namespace detmetrics::io {
namespace {

void settle_sizes(Join& join, const OtherSizes& sizes) {
    const Images& images = join.truth.images;
    Annotations& side = join.detections;
    if (sizes.empty() || side.objects.normalised) return;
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
    const std::string remedy = "make the sizes agree";
    Question question{
        .source = side.source,
        .subject = concat("the boxes on ", counted(sizes.size(), "image"),
                          " of another size than the truth states (", images.name(first), " is ",
                          text(size), ", not ", text(images.pixels[first]), ")"),
        .readings = {{"drawn at that size", remedy}, {"drawn at the truth's size", remedy}},
        .standing = same_shape ? Standing::usual : Standing::equal};
    overlay.count(question, {overlay.found(&side, scaled), overlay.found()});
    const std::size_t said = join.notes.size();
    if (decide(question, join.notes) == 1) return;
    if (!side.objects.outline.unused() || !side.objects.drawn.unused())
        throw Error(question.text());
    if (join.notes.size() == said) join.notes.push_back(concat("scaled ", question.subject));
    reread_all(side, scaled);
    side.objects.stated_area = OptionalColumn<double>(-1);
}

bool is_tiny(const Annotations& side) {
    const auto within = [](const Box& box) {
        return std::max({box.x, box.y, box.width, box.height}) <= largest_share;
    };
    const auto fraction = [](const Box& box) { return box.width != std::floor(box.width); };
    return std::ranges::all_of(side.objects.box, within) &&
           std::ranges::any_of(side.objects.box, fraction);
}

/// Frequencies in kHz are all far below the other side's, whether or not any sound was found.
void require_same_band_unit(Join& join) {
    const auto highest = [](const Annotations* side) {
        return std::ranges::max(side->objects.box, {}, &Box::bottom).bottom();
    };
    if (join.truth.objects.domain != Domain::time_frequency ||
        join.detections.objects.domain != Domain::time_frequency)
        return;
    const bool truth_is_low = highest(&join.truth) < highest(&join.detections);
    const Annotations* low = truth_is_low ? &join.truth : &join.detections;
    const Annotations* high = truth_is_low ? &join.detections : &join.truth;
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

}  // namespace

void settle_units(Join& join, const OtherSizes& sizes) {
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
}

}  // namespace detmetrics::io
