// Fits labels to what a format can hold, and says what that cost.
#include "detmetrics/report/convert.hpp"

#include <algorithm>
#include <utility>

#include "detmetrics/prepare/selection.hpp"
#include "detmetrics/report/write.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/folder.hpp"
#include "report/label_files.hpp"

namespace detmetrics::report {
namespace {

using io::Annotations;

/// What a format can hold.
struct Target {
    LabelFiles (*files)(const Annotations&);
    bool table = false;   ///< One file for all images, with points, regions and conditions.
    bool shares = false;  ///< Its coordinates are shares of the image, with nothing but a score.
};
constexpr std::array targets{Target{.files = coco_files, .table = true}, Target{.files = voc_files},
                             Target{.files = yolo_files, .shares = true},
                             Target{.files = csv_files, .table = true}};

std::string_view target_by_extension(const std::filesystem::path& output) {
    const std::string extension = io::extension_of(output.native());
    if (extension == "json") return "coco";
    if (extension == "csv") return "csv";
    throw Error("the name ", output.string(),
                " shows no format. End it in .json or .csv, or pass --to voc or --to yolo");
}

void convert_units(Annotations& labels, bool shares) {
    if (labels.objects.normalised == shares) return;
    for (Index row = 0; row < labels.objects.size(); ++row) {
        const Index image = labels.objects.image[row];
        const ImageSize size = labels.images.pixels[image];
        if (!size.known()) {
            throw Error(
                labels.source, ": the size of ", labels.images.name(image),
                " is needed to convert its boxes. Pass --images with the folder of pictures");
        }
        Box& box = labels.objects.box[row];
        box = shares ? size.in_shares(box) : size.in_pixels(box);
    }
}

/// They would turn into empty frames. Returns how many there were.
Index drop_unknown_images(Annotations& labels, bool holds_failures) {
    if (labels.objects.unplaced())
        throw Error(labels.source, ": it has no boxes or points to convert");
    mark_unboxed(labels.images, labels.objects, false);
    Dataset data{.images = std::move(labels.images.table()),
                 .truths = std::move(labels.objects.table())};
    const Index dropped = keep_images(data, [&](Index image) {
        const ImageState state = data.images.state[image];
        return state == ImageState::complete || (state == ImageState::failed && holds_failures);
    });
    labels.images.table() = std::move(data.images);
    labels.objects.table() = std::move(data.truths);
    return dropped;
}

std::vector<std::string> fit(Annotations& labels, const Target& target, std::string_view name) {
    Objects& objects = labels.objects;
    if (objects.points && !target.table)
        throw Error(name, " cannot hold points. Write CSV or COCO");
    convert_units(labels, target.shares);
    std::vector<std::string> losses;
    const auto lose = [&](std::size_t count, const auto&... what) {
        if (count > 0) losses.push_back(concat(what...));
    };
    const auto with_role = [&](const auto& wanted) {
        return static_cast<std::size_t>(std::ranges::count_if(
            every_row(objects.size()), [&](Index row) { return wanted(objects.role[row]); }));
    };
    const auto names = [](const Factors& factors) {
        std::vector<std::string> all;
        for (const auto& entry : factors) all.push_back(entry.first);
        return examples(all, 8);
    };
    const bool coco = target.files == coco_files;
    const Index dropped = drop_unknown_images(labels, coco);
    lose(dropped, "left out ", counted(dropped, "image"), " that ", name,
         " would show as empty: unlabelled, occupied with no box, or failed");
    lose(labels.objects.outlines_dropped, "only the bounding box is kept of ",
         counted(labels.objects.outlines_dropped, "outline"));
    if (target.table) return losses;

    const auto region = [](Role role) { return role != Role::object && role != Role::difficult; };
    const std::size_t regions = with_role(region);
    objects.keep_if([&](Index row) { return !region(objects.role[row]); });
    lose(regions, "left out ", counted(regions, "crowd or ignore region"), ", which ", name,
         " cannot hold");
    lose(labels.images.conditions.size(), name, " cannot hold the conditions ",
         names(labels.images.conditions));
    if (!target.shares) return losses;

    const std::size_t difficult = with_role([](Role role) { return role == Role::difficult; });
    lose(difficult, name, " cannot mark ", counted(difficult, "object"), " as difficult");
    lose(objects.attributes.size(), name, " cannot hold the attributes ",
         names(objects.attributes));
    lose(labels.images.pixels.unused() ? 0 : 1, name, " cannot hold the images' sizes");
    return losses;
}

}  // namespace

Annotations read_either(const std::filesystem::path& path, const io::InputOptions& inputs,
                        unsigned threads) {
    if (inputs.detections_format.empty()) {
        Annotations labels = io::read_truth(path, inputs, threads);
        if (!labels.objects.had_scores) return labels;
    }
    io::InputOptions same_format = inputs;
    if (inputs.detections_format.empty()) same_format.detections_format = inputs.truth_format;
    Annotations labels = io::read_detections(path, same_format, threads);
    io::add_image_facts(labels, inputs, threads);
    return labels;
}

Conversion convert(Annotations labels, const std::filesystem::path& output,
                   std::string_view target) {
    if (target.empty()) target = target_by_extension(output);
    const Target& format = targets.at(parse_enum<Index>("format to write", target, target_names));
    if (labels.objects.domain != Domain{})
        throw Error(labels.source, ": convert is for pictures, but this is sound");
    if (!labels.objects.outline.unused() || !labels.objects.drawn.unused())
        throw Error("convert writes boxes and points, so leave out --shape ",
                    option_text(labels.objects.shape));
    Conversion result{.summary = {}, .losses = fit(labels, format, target)};
    const LabelFiles files = format.files(labels);
    if (format.table) {
        write_file(output, files[0].second);
    } else {
        write_folder(output, files);
    }
    result.summary = concat(
        "Wrote ", counted(labels.objects.size(), labels.objects.points ? "point" : "box"),
        labels.objects.score.empty() ? "" : " with scores", " on ",
        counted(labels.images.size(), "image"), " from ", labels.format, " to ", target, '.');
    result.losses.insert(result.losses.end(), labels.warnings.begin(), labels.warnings.end());
    return result;
}

}  // namespace detmetrics::report
