// Makes the condition `sequence` of the times at which each camera took its pictures.
#include <algorithm>
#include <tuple>
#include <vector>

#include "detmetrics/diagnosis/field_counts.hpp"
#include "detmetrics/prepare/units.hpp"
#include "io/metadata/image_facts.hpp"

namespace detmetrics::io {
namespace {

/// The seconds past the hour in a text that ends in a time: "2024:05:01 05:30:12", "5:30 PM".
std::optional<double> seconds_past_hour(std::string_view text) {
    const bool exif = text.size() > 10 && text[4] == ':' && text[7] == ':';
    const std::size_t colon = text.find(':', exif ? 10 : 0);
    const auto minutes = colon == not_found ? std::nullopt : to_number(text.substr(colon + 1, 2));
    if (!minutes) return std::nullopt;
    const bool more = colon + 4 < text.size() && text[colon + 3] == ':';
    return 60 * *minutes + (more ? to_number(text.substr(colon + 4, 2)).value_or(0) : 0);
}

double moment_of(const Images& images, Index image, std::string_view exif) {
    const auto value = [&](std::string_view name) {
        const Factor* factor = images.conditions.named(name);
        return factor == nullptr ? std::string_view() : (*factor)[image];
    };
    std::optional<double> seconds;
    for (const char* name : {"time", "datetime", "timestamp", "datetimeoriginal", "datecaptured"}) {
        if (!seconds) seconds = seconds_past_hour(value(name));
    }
    if (!seconds) seconds = seconds_past_hour(exif);
    const auto day = day_named(value("date"));
    const auto hour = to_number(value("hour"));
    if (!seconds || !day || !hour) {
        throw Error("--sequence-gap needs the date and time of ", images.name(image),
                    ". Give a column datetime (with --date-order if the day could be the month), "
                    "or pass --images");
    }
    return 3600 * (24 * static_cast<double>(day->time_since_epoch().count()) + *hour) + *seconds;
}

}  // namespace

void add_sequences(Annotations& side, const OptionalColumn<std::string>& taken, double gap) {
    if (!(gap >= 0)) throw Error("the sequence gap must be 0 or more, not ", gap);
    Images& images = side.images;
    const std::string camera(camera_condition(images));
    const Factor cameras = camera.empty() ? folders_of(images) : *images.conditions.named(camera);
    std::vector<std::tuple<std::string_view, double, Index>> shots;
    shots.reserve(images.size());
    for (Index image = 0; image < images.size(); ++image)
        shots.emplace_back(cameras[image], moment_of(images, image, taken[image]), image);
    std::ranges::sort(shots);
    Factor sequences;
    std::size_t count = 0;
    for (std::size_t i = 0; i < shots.size(); ++i) {
        const auto& [place, time, image] = shots[i];
        if (i == 0 || place != std::get<0>(shots[i - 1]) || time - std::get<1>(shots[i - 1]) > gap)
            ++count;
        sequences.set(image, concat(count));
    }
    images.conditions["sequence"] = std::move(sequences);
    side.notes.push_back(concat("made ", counted(count, "sequence"), " of pictures up to ", gap,
                                " s apart in each ", camera.empty() ? "folder" : camera));
}

}  // namespace detmetrics::io
