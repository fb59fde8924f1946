// A text file per image, and a row per object that starts with its class: YOLO's and its cousins.
#include <optional>

#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/text/row_layout.hpp"
#include "io/formats/pictures/text/yolo_dataset.hpp"
#include "io/metadata/class_names.hpp"

namespace detmetrics::io {

Annotations read_text_labels(const Listing& listing, const ReadOptions& options) {
    const YoloDataset dataset = find_yolo_dataset(listing, options);
    Collector collector(options);
    std::vector<std::string>& notes = collector.annotations().notes;
    if (!dataset.note.empty()) notes.push_back(dataset.note);
    const RowLayout layout =
        find_row_layout(dataset.labels, options, dataset.keypoint_numbers, notes);
    std::optional<ClassNames> names;
    if (layout.numbered && !dataset.names.empty()) names.emplace(dataset.names);

    collector.add_files(dataset.labels, dataset.labels.files, "line",
                        [&](const File& file, Frame& frame) {
                            for_label_rows(file, [&](Words row, std::size_t line) {
                                Mark& mark = frame.marks.emplace_back(Mark{.record = line});
                                layout.fill(mark, row);
                                if (names) names->require(mark.label);
                            });
                        });
    Annotations result = std::move(collector).finish(listing.path.string());
    result.format = layout.format;
    if (options.format.empty()) result.doubts.box_format = layout.four;
    result.doubts.box_format_stated = layout.format != "yolo" && options.box_format == layout.four;
    result.objects.normalised = layout.shares;
    result.images.pictures = dataset.pictures;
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
