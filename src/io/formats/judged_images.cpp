// Images whose animals a person has counted, and the checklist that they were drawn on.
#include <map>

#include "io/formats/collector.hpp"
#include "io/formats/judged.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/folder.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {

std::optional<Annotations> read_counts(const Source& source, const ColumnNames& names) {
    if (source.csv.empty() && (!is_among(extension_of(source.text()), {"csv", "tsv"}) ||
                               !std::filesystem::is_regular_file(source.path)))
        return std::nullopt;
    const auto named = names.find("count");
    CheckedTable table(source, names, {named == names.end() ? "count" : header_key(named->second)});
    const CsvColumns& columns = table.columns;
    if (columns.complete() || columns.image == not_found) return std::nullopt;
    const std::size_t count = table.find("count");
    if (count == not_found) return std::nullopt;
    const std::size_t label = columns.labels.empty() ? not_found : columns.labels.front();

    Annotations truth{.source = table.source(), .format = "counts"};
    truth.objects.points = true;
    table.for_each_row([&] {
        if (table.cell(columns.image).empty()) throw Error("it names no image");
        const Index known = truth.images.size();
        const Index image = truth.images.ids.intern(
            portable_path(without_zero_fraction(table.cell(columns.image))));
        const std::string_view name = table.cell(label);
        const bool blank = is_unanswered(table.cell(count));
        if (blank && !means_nothing(name)) throw Error("'", name, "' has no count");
        if (blank && is_unanswered(name)) {
            if (image == known) truth.images.state.set(image, ImageState::unlabelled);
            return;
        }
        truth.images.state.set(image, ImageState::complete);
        if (blank || table.number(count) == 0) return;
        if (label != not_found && means_nothing(name)) throw Error("the count has no class");
        const Index own =
            truth.classes.intern(label == not_found ? std::string(unnamed_class) : composed(name));
        truth.objects.attributes.set("count", truth.objects.add(image, own, {}),
                                     concat(table.number(count)));
    });
    return truth;
}

std::vector<std::pair<Index, double>> read_chances(const Source& source, const Images& survey) {
    const ColumnNames none_named;
    CheckedTable table(source, none_named, {"chance"});
    if (!table.is_checklist()) return {};
    const std::size_t chance = table.find("chance");
    const std::size_t size = table.find("drawn_from");
    if (chance == not_found || size == not_found || table.columns.image == not_found) {
        throw Error(table.source(),
                    ": a list of images has the columns image, chance and drawn_from. "
                    "Draw one with `detmetrics sample --unit images`");
    }
    ImageFinder finder(survey);
    std::map<Index, double> chances;
    table.for_each_row([&] {
        const std::string_view name = table.cell(table.columns.image);
        const Index image = finder.find(name).image;
        if (table.cell(chance).empty()) return;  // A row that the person added.
        if (image == none) throw Error(name, " is not among the detections' images");
        if (table.number(size) != survey.size()) {
            throw Error("it was drawn from ", table.number(size), " images, but this survey has ",
                        survey.size());
        }
        chances[image] = table.number(chance);
    });
    return {chances.begin(), chances.end()};
}

}  // namespace detmetrics::io
