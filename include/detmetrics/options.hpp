// How to score: the options of `detmetrics evaluate`, and the table that describes each.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/audio/timeline.hpp"
#include "detmetrics/detail/option.hpp"
#include "detmetrics/match/criterion.hpp"
#include "detmetrics/match/protocol.hpp"
#include "detmetrics/metrics/operating_point.hpp"
#include "detmetrics/strata/size.hpp"

namespace detmetrics {

/// Times are in seconds, and frequencies in Hz.
struct SoundOptions {
    TimelineRules timeline{};
    /// By default only the detections that a file declares to be pieces of songs are merged.
    std::optional<double> song_gap{};
    bool merge = true;
    std::vector<double> duration_edges{0.5, 1, 2, 4};
    std::vector<double> band_edges{2000, 4000, 6000, 8000};
    std::optional<double> window{};
    double min_overlap = 0.5;
};

/// The table below says what each means.
struct Options {
    std::optional<double> iou{};
    std::optional<double> distance{};
    bool inside = false;
    std::optional<double> nwd{};
    std::optional<Matching> matching{};
    std::string presence{};
    std::optional<ScoreRule> score{};
    ClassScores class_score{};
    bool per_class = false;
    std::optional<double> confidence{};
    std::string group_by{};
    Protocol protocol{};
    std::vector<std::string> by{};
    SizeEdges size_edges{};
    std::vector<std::string> where{};
    ClassMap map{};
    std::vector<std::string> ignore_classes{};
    std::int64_t min_count = 0;
    bool class_agnostic = false;
    SoundOptions sound{};
    unsigned threads = 0;
};

/// See detail/option.hpp. After a change here, run `make stubs`.
void for_each_option(detail::MaybeConst<Options> auto& o, auto row) {
    using enum detail::Option::Trait;
    std::string_view group = "matching";
    row(o.iou, {group, "iou", "T", "match at this IoU or more (default 0.5)", shared});
    row(o.distance,
        {group, "distance", "PX", "match centres within this many pixels", shared | of_pictures});
    row(o.inside,
        {group, "inside", "", "match a point, or a detection's centre, that lies in a box",
         shared | of_pictures});
    row(o.nwd,
        {group, "nwd", "PX",
         "for tiny boxes: normalised Wasserstein distance at this scale, in the place of IoU",
         shared | of_pictures});
    row(o.matching, {group, "matching", "", "default: greedy for IoU, otherwise optimal", shared});
    row(o.protocol, {group, "protocol", "", "whose rules to follow", shared});
    row(o.presence, {group, "presence", "UNIT",
                     "score only whether each class is in each unit: image, sequence, window, "
                     "recording, or conditions such as site:date",
                     shared});

    group = "thresholds";
    row(o.score,
        {group, "score", "S|RULE",
         "count only detections that score S or more; AP always uses all. A rule chooses S: best "
         "(F1), best=BETA, precision=0.9, recall=0.9, alarms=PER_IMAGE, or count (least bias)",
         0, "", "score_rule"});
    row(o.class_score, {group, "class_score", "CLASS=S", "a class's own threshold"});
    row(o.per_class,
        {group, "per_class", "", "apply the rule in score (default best) to each class by itself"});
    row(o.confidence,
        {group, "confidence", "C",
         "make the rule precision= or recall= hold on new images with this confidence, like 0.95"});
    row(o.group_by, {"strata", "group_by", "COLUMN",
                     "a condition whose images were sampled together, such as a site, or image. "
                     "Intervals and guarantees default to a site or sequence that the data name"});

    group = "strata";
    row(o.by, {group, "by", "AXES",
               "split by size, crowding, a condition or an attribute: size,lighting,lighting:size",
               commas | of_one_set});
    row(o.size_edges, {group, "size_edges", "EDGES",
                       "sides in pixels (default 32,96), or shares of the image (0.1%,2%)",
                       commas | of_pictures});
    row(o.where, {group, "where", "FILTER", "keep some images: lighting=dusk,dawn or site!=north",
                  shared | of_one_set});

    group = "classes";
    row(o.map, {group, "map", "FROM=TO", "rename or merge a class, or name an id"});
    row(o.class_agnostic, {group, "class_agnostic", "", "treat all classes as one", shared});
    row(o.min_count, {group, "min_count", "N", "leave out classes with fewer truths", shared});
    row(o.ignore_classes,
        {group, "ignore_classes", "NAME",
         "its truths mark regions in which every detection is ignored", shared, "ignore-class"});

    group = "sound";
    constexpr unsigned sound = shared | of_sound;
    auto& timeline = o.sound.timeline;
    row(o.sound.song_gap,
        {group, "song_gap", "SECONDS", "merge detections this close into songs", sound});
    row(o.sound.merge,
        {group, "merge", "",
         "the pieces that overlapping clips saw are merged, unless this is turned off", sound,
         "no-merge"});
    row(timeline.convention, {group, "convention", "", "whose IER, DER and JER", sound});
    row(timeline.collar,
        {group, "collar", "SECONDS", "the time left out around each true boundary", sound});
    row(timeline.skip_overlap,
        {group, "skip_overlap", "", "leave out the time with two truths or more", sound});
    row(timeline.segment,
        {group, "segment", "SECONDS", "the length of a segment (default 1)", sound});
    row(timeline.event_collar,
        {group, "event_collar", "SECONDS", "how far an event may be off (default 0.2)", sound});
    row(timeline.event_share,
        {group, "event_share", "SHARE",
         "of its length, by which its end may be off too (default 0.5)", sound});
    row(timeline.onset_only, {group, "onset_only", "", "match events by their start alone", sound});
    row(o.sound.duration_edges, {group, "duration_edges", "EDGES",
                                 "to split by duration (default 0.5,1,2,4 s)", sound | commas});
    row(o.sound.band_edges, {group, "band_edges", "EDGES",
                             "to split by band (default 2000,4000,6000,8000 Hz)", sound | commas});

    row(o.sound.window,
        {group, "window", "SECONDS",
         "score presence in windows this long (default: the detections' own)", sound});
    row(o.sound.min_overlap,
        {group, "min_overlap", "SECONDS",
         "a sound is in a window that holds this much of it, or half (default 0.5)", sound});

    row(o.threads,
        {"reading", "threads", "N", "default: every core. It never changes a result", unrecorded});
}

namespace detail {

inline void validate(const SoundOptions& sound) {
    const auto require = [](std::string_view name, double value, double least) {
        if (!(value >= least && value <= largest_coordinate))
            throw Error("the ", name, " must be ", least, " or more, not ", value);
    };
    require("song gap", sound.song_gap.value_or(0), 0);
    require("window", sound.window.value_or(1), 0.001);
    require("least overlap", sound.min_overlap, 0);
    require("collar", sound.timeline.collar, 0);
    require("segment", sound.timeline.segment, 0.001);
    require("event collar", sound.timeline.event_collar, 0);
    require("event share", sound.timeline.event_share, 0);
    if (sound.song_gap && !sound.merge)
        throw Error("a song gap is given, but merging is turned off");
    for (const std::vector<double>* edges : {&sound.duration_edges, &sound.band_edges}) {
        for (const double edge : *edges) require("edge of a bin", edge, 0);
        if (edges->empty() ||
            std::ranges::adjacent_find(*edges, std::greater_equal{}) != edges->end())
            throw Error("edges must be rising, but they are ", examples(*edges, 12));
    }
}

/// The rules of matching that `options` ask for. Throws Error if they are out of range or at odds.
inline Rules rules_of(const Options& options) {
    const int criteria =
        (options.iou ? 1 : 0) + (options.distance ? 1 : 0) + (options.inside ? 1 : 0);
    if (criteria > 1) throw Error("give only one of iou, distance and inside");
    validate(options.sound);
    for (const auto& [name, score] : options.class_score) {
        if (std::isnan(score)) throw Error("the score of ", name, " is not a number");
    }
    if (options.confidence) {
        using enum ScoreRule::Goal;
        validate_confidence(*options.confidence);
        // A fixed score may be what such a rule gave on a validation set.
        const ScoreRule::Goal goal = options.score ? options.score->goal : best;
        if (goal != precision && goal != recall && goal != fixed) {
            throw Error(
                "confidence goes with the score rules precision= and recall=. To count "
                "only detections from some confidence up, give that as the score");
        }
    }
    Rules rules{.protocol = options.protocol};
    const bool windows = options.sound.window || options.protocol.birdnet_windows;
    if (windows && !options.presence.empty() && options.presence != "window")
        throw Error("windows are asked for, but the unit of presence is ", options.presence);
    if (windows || !options.presence.empty()) {
        if (criteria > 0 || options.nwd || options.matching == Matching::optimal ||
            options.sound.song_gap || rules.protocol.of_a_tool) {
            throw Error(
                "presence compares no shapes, so it takes no iou, distance, inside, nwd, matching "
                "or song_gap, and no protocol for boxes");
        }
        return {.measure = Measure::identity, .thresholds = {0}, .protocol = options.protocol};
    }
    if (options.distance || options.inside) {
        const double radius = options.distance.value_or(0);
        if (!std::isfinite(radius) || radius < 0)
            throw Error("the distance must be 0 or more, not ", radius);
        rules.measure = options.inside ? Measure::inside : Measure::distance;
        rules.thresholds = {radius};
    } else {
        const double iou = options.iou.value_or(0.5);
        if (std::isnan(iou) || iou <= 0 || iou > 1)
            throw Error("the IoU must be above 0 and at most 1, not ", iou);
        rules.thresholds = {
            rules.protocol.overlap == Overlap::single_precision ? static_cast<float>(iou) : iou};
        rules.thresholds.insert(rules.thresholds.end(), rules.protocol.thresholds.begin(),
                                rules.protocol.thresholds.end());
    }
    const bool by_iou = rules.measure == Measure::iou;
    if (options.nwd && !(by_iou && std::isfinite(*options.nwd) && *options.nwd > 0)) {
        throw Error("nwd takes a scale above 0, in pixels, and goes with iou as its threshold");
    }
    rules.matching = options.matching.value_or(by_iou ? Matching::greedy : Matching::optimal);
    if (rules.protocol.of_a_tool && (!by_iou || rules.matching != Matching::greedy)) {
        throw Error("the ", rules.protocol.name, " protocol matches greedily by IoU. ",
                    "For distances or optimal matching, use the default protocol");
    }
    return rules;
}

/// `options` with the defaults that depend on other options filled in.
inline Options resolved(Options options) {
    const Rules rules = rules_of(options);
    if (rules.measure == Measure::iou) options.iou = options.iou.value_or(0.5);
    options.matching = rules.matching;
    return options;
}

/// Throws Error if an option is set that would do nothing to sound, or else to pictures.
inline void require_applicable(const Options& options, bool sound) {
    const auto idle = [&](const Option& option) { return !option.applies(sound); };
    const Named<std::string> unset = option_texts(Options(), idle);
    for (const auto& [name, text] : option_texts(options, idle)) {
        if (text == unset.at(name)) continue;
        throw Error("the option ", name, " is for ",
                    sound ? "pictures: sounds are matched by IoU, and as events within event_collar"
                          : "sound, but these are pictures");
    }
    if (!sound && options.protocol.birdnet_windows)
        throw Error("the birdnet protocol is for sound");
    if (sound && options.protocol.overlap == Overlap::whole_pixels)
        throw Error("the ", options.protocol.name, " protocol adds a pixel, which sound lacks");
}

}  // namespace detail

}  // namespace detmetrics
