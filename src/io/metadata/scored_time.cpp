// The part of each recording that is scored: --uem and --duration.
#include <algorithm>
#include <map>

#include "io/formats/sound/layouts.hpp"
#include "io/join/image_finder.hpp"
#include "io/metadata/image_facts.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

using ScoredTimes = std::map<std::string, std::vector<TimeSpan>>;

/// Reads "file channel start end", or "file duration".
ScoredTimes read_scored_times(const std::filesystem::path& path) {
    ScoredTimes times;
    std::string text = read_text(path);
    if (extension_of(path.native()) == "csv") std::ranges::replace(text, ',', '\t');
    const bool tabs = text.find('\t') != not_found;
    for_each_line(text, path.native(), !tabs, [&](const Table::Row& cells) {
        if (cells.size() != 2 && cells.size() != 4)
            throw Error("expected 'file channel start end', or 'file duration'");
        if (times.empty() && header_key(cells.back()).starts_with("duration")) return;
        const TimeSpan span{cells.size() == 4 ? parse_number(cells[2], "start") : 0,
                            parse_number(cells.back(), "end")};
        validate(bounds(span));
        if (span.start == span.end) throw Error("the scored time is empty");
        times[recording_name(cells[0])].push_back(span);
    });
    if (times.empty()) throw Error(path.string(), ": it lists no recording");
    return times;
}

void add_uem(Annotations& truth, const std::filesystem::path& path) {
    Images& images = truth.images;
    const ScoredTimes times = read_scored_times(path);
    std::vector<Index> places;
    ImageFinder finder(images);
    for (const auto& entry : times) {
        const auto found = finder.find(entry.first);
        if (found.fit == ImageFinder::Fit::ambiguous)
            throw Error(path.string(), ": several recordings are called ", entry.first);
        places.push_back(found.image);
    }
    const auto silent = static_cast<std::size_t>(std::ranges::count(places, none));
    if (silent == places.size() && images.size() > 0) {
        throw Error(path.string(), ": it lists none of the truth's recordings. It has ",
                    times.begin()->first, ", and the truth has ", examples(images.ids.names()));
    }
    for (auto place = places.begin(); const auto& [name, spans] : times) {
        const Index image = *place++;
        images.scored_time.set(image == none ? images.ids.intern(name) : image, united(spans));
    }
    if (silent > 0) {
        truth.notes.push_back(concat("took ", counted(silent, "recording"), " that only ",
                                     path.filename().string(), " lists as silent"));
    }
    std::vector<std::string_view> unlisted;
    for (Index image = 0; image < images.size(); ++image) {
        if (!images.scored_time[image].empty()) continue;
        images.state.set(image, ImageState::unlabelled);
        unlisted.emplace_back(images.name(image));
    }
    if (unlisted.empty()) return;
    truth.warnings.push_back(concat("left out ", counted(unlisted.size(), "recording"), " that ",
                                    path.string(), " does not list: ", examples(unlisted)));
}

}  // namespace

void add_scored_time(Annotations& truth, const InputOptions& inputs) {
    if (inputs.uem.empty() && !inputs.duration) return;
    if (truth.objects.domain == Domain::picture)
        throw Error(truth.source, ": it holds no sounds, so it takes no --uem or --duration");
    if (!inputs.duration) return add_uem(truth, inputs.uem);
    if (!inputs.uem.empty()) throw Error("give only one of uem and duration");
    if (!(*inputs.duration > 0 && *inputs.duration <= largest_coordinate))
        throw Error("the duration must be above 0, not ", *inputs.duration);
    for (Index image = 0; image < truth.images.size(); ++image)
        truth.images.scored_time.set(image, {{0, *inputs.duration}});
}

}  // namespace detmetrics::io
