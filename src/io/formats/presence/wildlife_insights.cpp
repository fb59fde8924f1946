// The images.csv of a download from Wildlife Insights, which may come in several parts: a row for
// each species in each image, with its lineage.
#include <algorithm>
#include <vector>

#include "io/formats/presence/presence.hpp"
#include "io/metadata/taxonomy.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Returns how many rows were identified by computer vision alone, and so are no truth.
std::size_t add_insights(NamedTable& table, bool truth, Annotations& side) {
    const std::array fixed{table.require("image_id"),  table.require("deployment_id"),
                           table.require("filename"),  table.require("common_name"),
                           table.find("is_blank"),     table.find("identified_by"),
                           table.find("cv_confidence")};
    const std::array conditions{std::pair("deployment", fixed[1]),
                                std::pair("timestamp", table.find("timestamp")),
                                std::pair("sequence", table.find("sequence_id"))};
    const RankColumns ranks(table);
    Images& images = side.images;
    std::size_t by_machine = 0;
    const auto add_row = [&] {
        const auto [id, deployment, file, name, blank, identifier, confidence] = fixed;
        const Index image = images.ids.intern(table.cell(id));
        images.file.set(image, concat(table.cell(deployment), '/', table.cell(file)));
        for (const auto& [condition, column] : conditions) {
            if (column != not_found) images.conditions.set(condition, image, table.cell(column));
        }
        const bool machine = truth && lowercase(table.cell(identifier)) == "computer vision";
        by_machine += machine ? 1 : 0;
        const Lineage lineage = ranks.lineage(table);
        const std::string_view label =
            table.cell(name).empty() ? lowest_name(lineage) : table.cell(name);
        const bool empty = parse_flag(table.cell(blank), "is_blank") || lowercase(label) == "blank";
        if (machine || (!empty && (label.empty() || means_unknown(label)))) {
            images.state.set(image, truth ? ImageState::unlabelled : ImageState::failed);
        } else if (!empty) {
            const bool scored = !truth && confidence != not_found;
            const Index row = side.objects.add_present(
                image, side.classes.intern(label),
                scored ? table.number(confidence) : std::optional<double>());
            side.objects.attributes.set(
                "scientific name", row,
                lowest_name(lineage).empty() ? label : lowest_name(lineage));
            side.taxonomy.try_emplace(spelling_key(label), lineage);
        }
    };
    while (table.next()) located([&] { return table.place(); }, add_row);
    return by_machine;
}

}  // namespace

Annotations read_wildlife_insights(const Listing& listing, const ReadOptions& options) {
    Annotations side;
    std::size_t by_machine = 0;
    const bool one = listing.single_file();
    for (const std::string& file : listing.files) {
        if (!one && !(file.starts_with("images") && file.ends_with(".csv"))) continue;
        NamedTable table(one ? listing.path.string() : listing.path_of(file), "wi_taxon_id",
                         options.csv);
        by_machine += add_insights(table, options.side == Side::truth, side);
    }
    if (by_machine > 0)
        side.notes.push_back(
            concat(counted(by_machine, "row"), " by computer vision are no truth"));
    side.doubts.class_columns.intern("scientific name");
    side.images.own_ids = side.images.complete = true;
    return side;
}

}  // namespace detmetrics::io
