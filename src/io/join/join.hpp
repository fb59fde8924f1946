// The steps of a join. Readers leave their doubts, and these settle them with the other side's
// help.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "detmetrics/core/decide.hpp"
#include "detmetrics/io/inputs.hpp"
#include "detmetrics/options.hpp"
#include "internal.hpp"

namespace detmetrics::io {

struct Join {
    Annotations truth;
    Annotations detections;
    const Options& options;
    const InputOptions& inputs;
    std::vector<std::string> notes{};

    bool presence =
        !options.presence.empty() || truth.objects.unplaced() || detections.objects.unplaced();

    [[nodiscard]] bool is_sound() const { return truth.objects.domain != Domain::picture; }
    [[nodiscard]] std::string_view image_noun() const { return is_sound() ? "recording" : "image"; }
    [[nodiscard]] std::array<Annotations*, 2> sides() { return {&truth, &detections}; }
};

/// Settles which columns hold the class, and refuses to do without one that may be the score or a
/// frequency.
void settle_columns(Join& join);

/// The first step of that: of several class columns, takes those whose values the two sides share.
void settle_class_columns(Join& join);

/// For each image of the detections, the truth's; `none` if it has none, or is to be left out.
using Placement = std::vector<Index>;

/// Finds the detections' images among the truth's, and says by what: "id", "path" and so on.
std::pair<Placement, std::string> place_images(Join& join);

/// Adds the `strays`, images of the detections, to the truth as empty ones.
void add_as_empty(Join& join, const std::vector<Index>& strays, Placement& placement);

/// Applies --not-run to the images that the model was not given. Returns those to leave out.
std::vector<bool> settle_not_run(Join& join, const Placement& placement);

/// Settles what the labels without a box mean.
void settle_boxless(Join& join);

/// For each of the truth's images, the size at which the detections saw it, if that is another.
using OtherSizes = std::vector<std::pair<Index, ImageSize>>;

/// Settles what the numbers of boxes mean. The detections are on the truth's images by now.
void settle_boxes(Join& join, const OtherSizes& sizes);

/// The first step of that.
void settle_units(Join& join, const OtherSizes& sizes);

/// Gives the boxes of `side` the meaning `format`, whatever its reader took them for.
void restate_boxes(Annotations& side, BoxFormat format);

/// The labels of a sample of truths, each with that of the detection that lies on it.
using LabelPairs = std::vector<std::pair<Index, Index>>;

struct ClassJoin {
    Dictionary classes;
    ClassMap map;    ///< What is left of --map, in the spelling of `classes`.
    std::string by;  ///< How they joined, if there were any to join.
};

/// Gives both sides' objects their labels among one list of classes.
ClassJoin join_classes(Join& join);

/// The name of each class of the detections, with its number put right where the evidence settles
/// that. `names` are those as written, and `same(a, b)` says whether two names are one class.
using SameClass = std::function<bool(const std::string&, const std::string&)>;
std::vector<std::string> check_numbering(Join& join, const LabelPairs& pairs,
                                         std::vector<std::string> names, const SameClass& same);

/// The names of Ultralytics' classes, which it numbers from 1, or none if they cannot be told.
std::vector<std::string> ultralytics_names(Join& join);

std::vector<bool> labels_in_use(const Objects& objects, Index classes);

/// Makes one image of those in a table whose names differ only in spelling, unless the other side
/// tells them apart.
void merge_image_spellings(Annotations& side, const Annotations& other);

/// Makes one level of those that differ only in spelling, and spells it as --where does.
void merge_level_spellings(Factors& factors, const Join& join);

}  // namespace detmetrics::io
