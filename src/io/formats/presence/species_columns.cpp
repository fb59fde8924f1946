// A row for each picture, recording or window of time, and a column for each species, as
// OpenSoundscape, Perch and BirdCLEF write them. Truths are 1 and 0, and detections are scores.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "io/formats/collector.hpp"
#include "io/formats/presence/presence.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/csv_columns.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// BirdCLEF's `row_id` is the recording's name and the second at which a window this long ends.
constexpr double birdclef_window = 5;

struct SpeciesColumns {
    std::size_t file = not_found;
    bool row_ids = false;
    std::vector<std::size_t> times{};
    bool lengths = false;  ///< The second of the `times` is a length, not an end.
    std::vector<double> scale{};
    std::vector<std::size_t> species{};
    std::vector<std::size_t> conditions{};
    bool has_objects = false;  ///< It has a class, a score or a box, so each row is an object.

    SpeciesColumns(const Table::Row& header, const ReadOptions& options) {
        const CsvColumns columns(header, options);
        file = columns.image;
        scale = columns.scale;
        lengths = columns.geometry == CsvColumns::Geometry::start_and_length;
        (columns.of_sound() ? times : conditions) = columns.coordinates;
        has_objects = !conditions.empty() || !columns.labels.empty() || !columns.band.empty();
        for (const std::size_t column : columns.others) {
            const std::string key = header_key(header[column]);
            has_objects = has_objects || is_among(key, {"score", "confidence", "conf"});
            if (key == "rowid" && file == not_found) {
                file = column;
                row_ids = true;
            } else if (key != "nocall") {
                (names_an_aside(key) ? conditions : species).push_back(column);
            }
        }
    }

    [[nodiscard]] bool complete() const {
        return !has_objects && file != not_found && !species.empty();
    }
};

Table::HeaderTest species_header(const ReadOptions& options) {
    return [&options](const Table::Row& row) { return SpeciesColumns(row, options).complete(); };
}

double species_value(const Table& table, std::size_t column, bool truth) {
    const std::string_view cell = table.row()[column];
    if (cell == "0") return 0;
    if (!truth) return table.number(column);
    if (cell.empty()) throw Error("'", table.header()[column], "' is empty. Write 1 or 0");
    return parse_flag(cell, table.header()[column]) ? 1 : 0;
}

std::pair<std::string_view, TimeSpan> split_row_id(std::string_view id) {
    const std::size_t cut = id.rfind('_');
    const auto end = to_number(id.substr(cut + 1));
    if (cut == not_found || !end)
        throw Error("the row_id ", id, " does not end in its window's last second");
    return {id.substr(0, cut), {std::max(0.0, *end - birdclef_window), *end}};
}

}  // namespace

bool shows_species_columns(const FileStart& file) try {
    const std::size_t end = file.text.find('\n');
    if (file.syntax != FileStart::Syntax::lines || end == not_found)
        return is_among(file.extension, {"csv", "tsv"}) &&
               std::ranges::count(file.text, ',') > 1000;
    if (!is_among(file.extension, {"csv", "tsv", ""})) return false;
    const ReadOptions options;
    // The last row may be cut, or in a very wide table the first.
    const std::size_t cut = file.text.size() < 16'000 ? not_found : file.text.rfind('\n');
    const Table table(file.path, file.text.substr(0, cut), species_header(options));
    const SpeciesColumns columns({table.header().begin(), table.header().end()}, options);
    if (!columns.complete() || (table.sample().empty() && columns.species.size() < 200))
        return false;
    // One such column could as well be a score or a class number under an unusual header.
    if (columns.species.size() == 1 && !columns.row_ids &&
        (columns.times.empty() || table.header()[columns.times[0]] != "start_time"))
        return false;
    bool logits = false;
    bool shares = true;
    for (const auto& cells : table.sample()) {
        for (const std::size_t column : columns.species) {
            std::string cell = lowercase(cells[column]);
            std::ranges::replace(cell, ',', '.');
            const auto number = cell == "true" || cell == "false" ? 1 : to_number(cell);
            if (!number || std::abs(*number) > 100) return false;
            logits = logits || *number < 0;
            shares = shares && *number <= 1;
        }
    }
    return shares || logits;
} catch (const Error&) {
    return false;  // The reader that takes it will say what is wrong.
}

Annotations read_species_columns(const Listing& listing, const ReadOptions& options) {
    const std::string path = listing.path.string();
    Table table(path, options.csv.empty() ? read_text(listing.path) : std::string(options.csv),
                species_header(options));
    const SpeciesColumns columns({table.header().begin(), table.header().end()}, options);
    if (!columns.complete())
        throw Error(path, ": expected a column for the file and one for each species, but found ",
                    examples(table.header(), 8));
    Collector collector(options);
    Annotations& side = collector.annotations();
    for (const std::string& header : table.header()) side.doubts.headers.intern(header);
    for (const std::size_t column : columns.species) {
        if (side.classes.intern(table.header()[column]) + 1 < side.classes.size() ||
            table.header()[column].empty())
            throw Error(path, ": two columns are headed '", table.header()[column], "'");
    }
    const bool truth = options.side == Side::truth;
    const bool windows = columns.row_ids || !columns.times.empty();
    bool sound = windows;
    bool logits = false;
    std::map<Index, std::vector<TimeSpan>> heard;
    const auto add_row = [&] {
        std::string_view name = table.row()[columns.file];
        TimeSpan time{0, 1};
        if (columns.row_ids) std::tie(name, time) = split_row_id(name);
        if (!columns.times.empty()) {
            const auto seconds = [&](std::size_t i) {
                return table.number(columns.times[i]) * columns.scale[columns.times[i]];
            };
            time = {seconds(0), seconds(1) + (columns.lengths ? seconds(0) : 0)};
        }
        sound = sound || is_audio(name);
        const Index image = collector.image(recording_name(name));
        if (windows) heard[image].push_back(time);
        for (const std::size_t column : columns.conditions) {
            if (truth)
                side.images.conditions.set(table.header()[column], image, table.row()[column]);
        }
        const Box box = bounds(time);
        for (Index label = 0; label < columns.species.size(); ++label) {
            const double value = species_value(table, columns.species[label], truth);
            logits = logits || value < 0;
            if (value == 0 && !logits) continue;
            const Index row =
                side.objects.add(image, label, box, truth ? std::optional<double>() : value);
            if (!windows) side.objects.role.set(row, Role::present);
        }
    };
    while (table.next()) {
        if (!table.is_total(columns.file)) located([&] { return table.place(); }, add_row);
    }
    for (auto& [image, spans] : heard) side.images.scored_time.set(image, united(std::move(spans)));
    side.images.complete = true;
    side.objects.windowed = windows;
    side.objects.domain = sound ? Domain::time : Domain::picture;
    side.notes.push_back(concat("took ", counted(columns.species.size(), "column"), " of ",
                                listing.path.filename().string(), " for species"));
    return std::move(collector).finish(path);
}

}  // namespace detmetrics::io
