#include "io/formats/sound/sound.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "io/formats/sound/layouts.hpp"
#include "io/join/image_finder.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

constexpr std::array<std::string_view, 5> sound_extensions{"txt", "csv", "tsv", "rttm", "json"};

/// What the start of a file shows. An empty file has a reader but no format.
struct SoundLayout {
    std::string_view format;
    void (*read)(const std::string&, SoundCollector&) = nullptr;
};

SoundLayout sound_layout(const std::string& path) {
    const std::string bytes = File(path).read(0, std::size_t{32} << 10U);
    std::string_view start = bytes;
    if (start.starts_with(byte_order_mark)) start.remove_prefix(byte_order_mark.size());
    start = trimmed(start);
    if (extension_of(path) == "rttm") return {"rttm", read_rttm};
    if (start.empty()) return {{}, read_sound_rows};
    if (start.starts_with('{') || start.starts_with('[')) {
        const auto has = [&](std::string_view key) { return start.find(key) != not_found; };
        if (has("\"detmetrics.sound\"")) return {"detmetrics", read_sound_json};
        const bool birdbox = (has("\"freq_low_hz\"") || has("\"audio_file")) && !has("\"bbox\"") &&
                             !has("\"images\"");
        return birdbox ? SoundLayout{"birdbox", read_sound_json} : SoundLayout{};
    }
    if (const auto format = sound_table_format(start); !format.empty())
        return {format, read_sound_table};
    const auto format = sound_rows_format(start);
    if (format.empty()) return {};
    return {format, format == "rttm" ? read_rttm : read_sound_rows};
}

/// The layout of a file whose format the user has stated.
SoundLayout stated_layout(const SoundLayout& seen, std::string_view format) {
    if (format == "birdbox") return {format, read_sound_json};
    if (format == "rttm") return {format, read_rttm};
    if (format == "audacity") return {format, read_sound_rows};
    const bool headed = seen.read == read_sound_table || is_among(format, {"raven", "soundscape"});
    return {format, headed ? read_sound_table : read_sound_rows};
}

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

std::string sound_format(const Listing& listing) {
    constexpr int looks = 4;  // At files of each extension, as some may be notes or settings.
    // Only the commonest kinds of file count: a table of shifts may lie among labels of pictures.
    std::map<std::string, std::size_t> counts;
    for (const std::string& file : listing.files) ++counts[extension_of(file)];
    std::size_t most = counts["xml"];
    for (const std::string_view extension : sound_extensions)
        most = std::max(most, counts[std::string(extension)]);
    for (const std::string_view extension : sound_extensions) {
        if (!listing.single_file() && counts[std::string(extension)] < most) continue;
        int others = 0;
        for (const std::string& file : listing.with_extension(extension)) {
            const SoundLayout layout = sound_layout(listing.path_of(file));
            if (!layout.format.empty())
                return std::string(layout.format == "detmetrics" ? "birdbox" : layout.format);
            if (layout.read == nullptr && ++others == looks) break;
        }
        if (listing.single_file()) break;
    }
    return {};
}

Annotations read_sound(const Listing& listing, const ReadOptions& options) {
    SoundCollector sounds(options);
    std::vector<std::string> passed_over;
    std::string_view format;
    for (const std::string& file : listing.files) {
        if (!listing.single_file() && std::ranges::count(sound_extensions, extension_of(file)) == 0)
            continue;
        const std::string path = listing.path_of(file);
        SoundLayout layout = sound_layout(path);
        if (!options.format.empty() && (listing.single_file() || layout.read == nullptr))
            layout = stated_layout(layout, options.format);
        if (layout.read == nullptr) {
            passed_over.push_back(file);
            continue;
        }
        if (format.empty()) format = layout.format;
        sounds.open(path, file);
        layout.read(path, sounds);
    }
    if (!passed_over.empty()) {
        sounds.annotations().warnings.push_back(concat(
            "passed over ", counted(passed_over.size(), "file"), " in ", listing.path.string(),
            " with no sounds in a known format: ", examples(passed_over)));
    }
    sounds.annotations().format = format;
    return std::move(sounds).finish(listing.path.string());
}

bool apply_sound_shape(Annotations& side, ShapeKind shape) {
    const bool wanted = shape == ShapeKind::time || shape == ShapeKind::time_frequency;
    if (side.objects.domain == Domain::picture) {
        if (wanted && side.objects.size() > 0)
            throw Error(side.source, ": it holds no sounds, but the shape is ", name_in(shape));
        return wanted;
    }
    if (!wanted) {
        throw Error(side.source, ": it holds sounds, whose shape is time or time-frequency, not ",
                    name_in(shape));
    }
    if (shape == ShapeKind::time) side.objects.domain = Domain::time;
    if (shape != ShapeKind::time && side.objects.domain == Domain::time)
        throw Error(side.source, ": not all its sounds have frequencies. Use --shape time");
    return true;
}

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

Domain join_domains(Annotations& truth, Annotations& detections) {
    if (detections.objects.size() == 0 && detections.objects.domain == Domain::picture)
        return truth.objects.domain;
    if ((truth.objects.domain == Domain::picture) !=
        (detections.objects.domain == Domain::picture)) {
        const bool heard = truth.objects.domain != Domain::picture;
        throw Error((heard ? truth : detections).source, " holds sounds, but ",
                    (heard ? detections : truth).source, " is about pictures");
    }
    if ((truth.images.named_after_file || detections.images.named_after_file) &&
        truth.images.size() == 1 && detections.images.size() == 1) {
        const std::string own = detections.images.ids[0];
        if (file_name_of(own) != file_name_of(truth.images.ids[0]))
            detections.notes.push_back(concat("took ", own, " for ", truth.images.ids[0]));
        detections.images.ids = truth.images.ids;
    }
    return std::min(truth.objects.domain, detections.objects.domain);
}

void warn_of_unheard(const Annotations& truth, Annotations& detections,
                     const std::vector<Index>& joined) {
    if (detections.images.scored_time.unused()) return;  // It lists only those with a detection.
    std::vector<bool> heard(truth.images.size());
    for (const Index image : joined) {
        if (image != none) heard[image] = true;
    }
    std::vector<std::string_view> unheard;
    for (Index image = 0; image < heard.size(); ++image) {
        if (!heard[image] && truth.images.state[image] == ImageState::complete)
            unheard.emplace_back(truth.images.name(image));
    }
    if (unheard.empty()) return;
    detections.warnings.push_back(
        concat("the model was not run on ", counted(unheard.size(), "recording"), " of the truth (",
               examples(unheard),
               "), whose sounds count as missed. To leave those out, list the others with --uem"));
}

}  // namespace detmetrics::io
