// Camtrap DP: tables of deployments, media and observations. The last holds labels of single media
// and of whole events, by people and by machines. One level of one source is read.
#include <algorithm>
#include <chrono>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "io/formats/collector.hpp"
#include "io/formats/presence/presence.hpp"
#include "io/parse/json_document.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Seconds since 1970 of "2020-05-30T04:57:37+02:00", as the standard has every time written.
double instant_of(std::string_view text) {
    const auto part = [&](std::size_t at, std::size_t digits) {
        const auto number =
            at < text.size() ? to_number<unsigned>(text.substr(at, digits)) : std::nullopt;
        if (!number)
            throw Error("cannot read the time '", text, "'. Write it like 2020-05-30T04:57:37Z");
        return *number;
    };
    const std::chrono::sys_days day = std::chrono::year(static_cast<int>(part(0, 4))) /
                                      std::chrono::month(part(5, 2)) / std::chrono::day(part(8, 2));
    double minutes = 1440.0 * static_cast<double>(day.time_since_epoch().count()) +
                     60 * part(11, 2) + part(14, 2);
    if (const std::size_t sign = text.find_first_of("+-", 19); sign != not_found)
        minutes +=
            (text[sign] == '+' ? -1.0 : 1.0) *
            (60 * part(sign + 1, 2) + (sign + 3 < text.size() ? part(text.size() - 2, 2) : 0));
    return 60 * minutes + part(17, 2);
}

/// The path of each of the three tables.
std::map<std::string, std::string> camtrap_tables(const Listing& listing) {
    std::map<std::string, std::string> paths;
    for (const std::string name : {"deployments", "media", "observations"})
        paths[name] = listing.path_of(name + ".csv");
    const bool table = listing.single_file() && extension_of(listing.path.string()) != "json";
    const std::string package =
        listing.single_file() ? listing.path.string() : listing.path_of("datapackage.json");
    if (table) paths["observations"] = listing.path.string();
    if (table || !std::filesystem::exists(package)) return paths;
    read_json(package, read_text(package), [&](JsonNode root) {
        for (const JsonNode& resource : root["resources"].items()) {
            const auto entry = paths.find(resource["name"].text());
            const std::string path = resource["path"].text();
            if (entry != paths.end() && !path.empty() && path.find("://") == not_found)
                entry->second = listing.path_of(path);
        }
    });
    return paths;
}

struct Observation {
    std::string media{};  ///< Empty for a whole event.
    std::string deployment{};
    std::string event{};
    TimeSpan time{};
    std::string label{};  ///< Empty for a blank.
    std::optional<double> score{};
    std::optional<Box> box{};
};

/// Those by people for the truth, and otherwise those by machines: of media, and then of events.
std::array<std::vector<Observation>, 2> read_observations(const std::string& path,
                                                          Annotations& side, bool truth) {
    NamedTable table(path, "observationLevel");
    const std::array fixed{table.require("observationLevel"),
                           table.require("observationType"),
                           table.require("deploymentID"),
                           table.require("mediaID"),
                           table.find("eventID"),
                           table.find("eventStart"),
                           table.find("eventEnd"),
                           table.find("scientificName"),
                           table.find("classificationMethod"),
                           table.find("classificationProbability")};
    const std::array box{table.find("bboxX"), table.find("bboxY"), table.find("bboxWidth"),
                         table.find("bboxHeight")};
    std::array<std::vector<Observation>, 2> levels;
    std::size_t others = 0;
    const auto add_row = [&] {
        const auto [level, type, deployment, media, event, start, end, name, method, probability] =
            fixed;
        if ((table.cell(method) == "machine") == truth) return void(++others);
        const bool whole =
            parse_enum<Index>("observationLevel", table.cell(level),
                              std::array<std::string_view, 2>{"media", "event"}) == 1;
        Observation& seen =
            levels.at(whole ? 1 : 0)
                .emplace_back(Observation{.deployment = std::string(table.cell(deployment)),
                                          .event = std::string(table.cell(event))});
        if (whole) seen.time = {instant_of(table.cell(start)), instant_of(table.cell(end))};
        if (!whole) seen.media = table.cell(media);
        const std::string_view kind = table.cell(type);
        if (kind != "blank")
            seen.label = kind == "animal" && !table.cell(name).empty() ? table.cell(name) : kind;
        if (!truth && !table.cell(probability).empty()) seen.score = table.number(probability);
        if (std::ranges::none_of(box,
                                 [&](std::size_t column) { return table.cell(column).empty(); }))
            seen.box = {table.number(box[0]), table.number(box[1]), table.number(box[2]),
                        table.number(box[3])};
    };
    while (table.next()) located([&] { return table.place(); }, add_row);
    if (others > 0)
        side.notes.push_back(concat("left out ", counted(others, "observation"), " by ",
                                    truth ? "machines, which are no truth" : "people"));
    return levels;
}

/// What describes a deployment, by its id.
std::map<std::string, Fields, std::less<>> read_deployments(const std::string& path) {
    std::map<std::string, Fields, std::less<>> deployments;
    if (!std::filesystem::exists(path)) return deployments;
    NamedTable table(path, "deploymentID");
    const std::size_t id = table.require("deploymentID");
    while (table.next()) {
        Fields& fields = deployments[std::string(table.cell(id))];
        const std::string_view place = table.cell(table.find("locationID"));
        fields.emplace_back("location", place.empty() ? table.cell(id) : place);
        for (const char* name :
             {"locationName", "cameraModel", "baitUse", "featureType", "habitat"}) {
            if (const std::string_view value = table.cell(table.find(name)); !value.empty())
                fields.emplace_back(name, value);
        }
    }
    return deployments;
}

struct Media {
    std::map<std::string, std::multimap<double, Index>> by_deployment;
};

/// Adds an image for each row, not yet labelled. Cameras repeat names, so a path comes first.
Media read_media(const std::map<std::string, std::string>& paths, Images& images) {
    const auto deployments = read_deployments(paths.at("deployments"));
    NamedTable table(paths.at("media"), "mediaID");
    const std::array fixed{table.require("mediaID"), table.require("deploymentID"),
                           table.require("timestamp"), table.require("filePath"),
                           table.find("fileName")};
    Media media;
    const auto add_row = [&] {
        const auto [id, deployment, time, path, name] = fixed;
        const Index image = images.size();
        if (images.ids.intern(table.cell(id)) != image)
            throw Error("the mediaID ", table.cell(id), " is there twice");
        const bool remote = table.cell(path).find("://") != not_found && !table.cell(name).empty();
        images.file.set(image, remote ? concat(table.cell(deployment), '/', table.cell(name))
                                      : std::string(table.cell(path)));
        images.state.set(image, ImageState::unlabelled);
        images.conditions.set("deploymentID", image, table.cell(deployment));
        images.conditions.set("timestamp", image, table.cell(time));
        if (const auto known = deployments.find(table.cell(deployment));
            known != deployments.end()) {
            for (const auto& [condition, value] : known->second)
                images.conditions.set(condition, image, value);
        }
        media.by_deployment[std::string(table.cell(deployment))].emplace(
            instant_of(table.cell(time)), image);
    };
    while (table.next()) located([&] { return table.place(); }, add_row);
    return media;
}

}  // namespace

Annotations read_camtrap_dp(const Listing& listing, const ReadOptions& options) {
    const bool truth = options.side == Side::truth;
    const auto paths = camtrap_tables(listing);
    Annotations side;
    Images& images = side.images;
    Media media = read_media(paths, images);
    const auto [of_media, of_events] = read_observations(paths.at("observations"), side, truth);
    side.images.labelled_by_sequence = of_media.empty();
    const std::vector<Observation>& seen = of_media.empty() ? of_events : of_media;
    if (seen.empty())
        throw Error(paths.at("observations"), ": no observation is by a ",
                    truth ? "person" : "machine");
    side.notes.push_back(
        concat("took the observations of ", of_media.empty() ? "events" : "media"));

    const auto is_object = [](const Observation& one) {
        return !one.label.empty() && !means_unknown(one.label);
    };
    side.objects.normalised = std::ranges::all_of(
        seen, [&](const Observation& one) { return !is_object(one) || one.box; });
    std::vector<Index> unknown;
    const auto add = [&](const Observation& one, Index image) {
        images.state.set(image, ImageState::complete);
        images.conditions.set(
            "sequence", image,
            one.event.empty() && one.media.empty() ? concat(one.time.start) : one.event);
        if (means_unknown(one.label)) unknown.push_back(image);
        if (!is_object(one)) return;
        const Index label = side.classes.intern(one.label);
        if (side.objects.normalised)
            return void(side.objects.add(image, label, *one.box, one.score));
        side.objects.add_present(image, label, one.score);
    };
    for (const Observation& one : seen) {
        if (!of_media.empty()) {
            const Index image = images.ids.find(one.media);
            if (image == none)
                throw Error(paths.at("observations"), ": the mediaID '", one.media, "' is not in ",
                            paths.at("media"));
            add(one, image);
            continue;
        }
        const auto& times = media.by_deployment[one.deployment];
        for (auto at = times.lower_bound(one.time.start);
             at != times.end() && at->first <= one.time.end; ++at)
            add(one, at->second);
    }
    for (const Index image : unknown) images.state.set(image, ImageState::unlabelled);
    for (Index image = 0; !truth && image < images.size(); ++image) {
        if (images.state[image] == ImageState::unlabelled)
            images.state.set(image, ImageState::failed);
    }
    side.images.own_ids = side.images.complete = true;
    return side;
}

}  // namespace detmetrics::io
