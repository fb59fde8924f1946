// Says when a trap in another tool's protocol changed the result.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "detmetrics/match/matcher.hpp"
#include "detmetrics/protocols/summaries.hpp"

namespace detmetrics::detail {

/// The scores shared by a hit and a false alarm of one class, whose order then moves AP.
inline std::size_t deciding_ties(const Matcher& matcher, std::span<const Outcome> outcomes) {
    const std::vector<double>& scores = matcher.data().detections.score;
    std::size_t ties = 0;
    for (Index label = 0; label < matcher.ranking().by_class.size(); ++label) {
        const std::span<const Index> rows = matcher.ranking().by_class[label];
        for (Index i = 0; i < rows.size(); ++i) {
            if (outcomes[rows[i]].hit == 0) continue;
            const double score = scores[rows[i]];
            while (i > 0 && scores[rows[i - 1]] == score) --i;
            Outcome any;
            for (; i < rows.size() && scores[rows[i]] == score; ++i) {
                any.hit |= outcomes[rows[i]].hit;
                any.false_alarm |= outcomes[rows[i]].false_alarm;
            }
            --i;
            if ((any.hit & any.false_alarm) != 0) ++ties;
        }
    }
    return ties;
}

/// The false alarms that overlap a missed truth enough, but were denied it as a second choice.
inline std::size_t denied_second_choices(const Matcher& matcher, const Matches& matches) {
    std::size_t denied = 0;
    for (const Candidates& block : matcher.candidates()) {
        const Graph& graph = block.same_class;
        const auto available = [&](const Pair& pair) {
            const Index truth = graph.truths[pair.truth];
            return pair.similarity >= matcher.rules().thresholds[0] && matcher.counted(truth) &&
                   matches.hit_by[truth] == none;
        };
        for (const Contender& contender : graph.contenders) {
            if (matches.fate[contender.detection] != Fate::false_alarm) continue;
            if (std::ranges::any_of(graph.pairs_of(contender), available)) ++denied;
        }
    }
    return denied;
}

/// The pairs that pass the threshold in force only with VOC's extra pixel.
inline std::size_t pairs_by_extra_pixel(const Matcher& matcher, const Matches& matches) {
    const Dataset& data = matcher.data();
    std::size_t pairs = 0;
    for (Index truth = 0; truth < data.truths.size(); ++truth) {
        const Index hit = matches.hit_by[truth];
        if (hit == none) continue;
        if (similarity(data.detections.box[hit], data.truths.box[truth]) <
            matcher.rules().thresholds[0])
            ++pairs;
    }
    return pairs;
}

inline std::vector<std::string> protocol_warnings(const Matcher& matcher, const Matches& matches,
                                                  std::span<const Outcome> outcomes) {
    const Protocol& protocol = matcher.rules().protocol;
    const Objects& truths = matcher.data().truths;
    std::vector<std::string> warnings;
    if (!protocol.of_a_tool) return warnings;
    const auto warn = [&](std::size_t count, const char* verb, const char* noun,
                          const auto&... rest) {
        if (count == 0) return;
        warnings.push_back(concat("the ", protocol.name, " protocol ", verb, ' ',
                                  counted(count, noun), ' ', rest...));
    };
    const auto truths_where = [&](const auto& holds) {
        std::size_t count = 0;
        for (Index row = 0; row < truths.size(); ++row) count += holds(row) ? 1U : 0U;
        return count;
    };
    const auto treated = [&](Role role, Treatment treatment) {
        return truths_where([&](Index row) {
            return truths.role[row] == role && matcher.treatment(row) == treatment;
        });
    };

    warn(matcher.capped(), "dropped", "detection", "from AP and AR: it keeps ", protocol.cap,
         " per image and class. The default protocol keeps them all");
    warn(
        deciding_ties(matcher, outcomes), "broke", "tie",
        "in score between hits and false alarms by order, so reordering the input would change AP");
    warn(treated(Role::ignore, Treatment::counted), "counted", "truth", "marked 'ignore'");
    warn(treated(Role::crowd, Treatment::absent), "left out", "crowd region",
         "and counted the detections there as false");
    warn(treated(Role::difficult, Treatment::excused), "left out", "truth", "marked 'difficult'");
    if (protocol.first_choice_only) {
        warn(denied_second_choices(matcher, matches), "counted", "detection",
             "on a missed truth as false, because a better-fitting truth was taken");
    }
    if (protocol.overlap == Overlap::whole_pixels) {
        warn(pairs_by_extra_pixel(matcher, matches), "matched", "pair",
             "only by adding a pixel to each box");
    }
    if (protocol.summary == ToolSummary::coco) {
        const auto on_edge = [&](Index row) {
            const double size = size_area(truths, row, protocol);
            return matcher.counted(row) &&
                   (size == coco_area_edges[1] || size == coco_area_edges[2]);
        };
        warn(truths_where(on_edge), "counted", "truth",
             "of exactly 32x32 or 96x96 pixels in two of its size ranges");
    }
    return warnings;
}

}  // namespace detmetrics::detail
