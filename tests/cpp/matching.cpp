#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "detmetrics/detmetrics.hpp"
#include "internal.hpp"
#include "shape_laws.hpp"

namespace detmetrics::testing {
namespace {

Graph random_graph(std::mt19937& random) {
    Graph graph;
    graph.truths = every_row(1 + random() % 6);
    for (Index contender = 0, count = 1 + static_cast<Index>(random() % 7); contender < count;
         ++contender) {
        const Index begin = size_of(graph.pairs);
        for (const Index truth : graph.truths) {
            if (random() % 5 < 2)
                graph.pairs.push_back({-static_cast<double>(random() % 9), truth, in_force});
        }
        std::ranges::sort(std::span(graph.pairs).subspan(begin), std::greater{}, &Pair::similarity);
        graph.contenders.push_back({contender, begin, size_of(graph.pairs)});
    }
    return graph;
}

/// The most pairs, and then the most similarity, among the first `count` contenders, by trying all.
std::pair<int, double> best_by_brute_force(const Graph& graph, Index count, unsigned taken = 0) {
    if (count == 0) return {0, 0};
    auto best = best_by_brute_force(graph, count - 1, taken);
    for (const Pair& pair : graph.pairs_of(graph.contenders[count - 1])) {
        if ((taken >> pair.truth & 1U) != 0) continue;
        const auto [pairs, total] = best_by_brute_force(graph, count - 1, taken | 1U << pair.truth);
        best = std::max(best, {pairs + 1, total + pair.similarity});
    }
    return best;
}

std::vector<Index> partners_by(const Graph& graph, Method method) {
    Assignment assignment{.open = std::vector(graph.contenders.size(), in_force), .partner = {}};
    assign(graph, method, std::vector(graph.truths.size(), Capacity::one), assignment);
    return assignment.partner;
}

}  // namespace

TEST_CASE("optimal matching equals brute force, at every score cut") {
    for (unsigned seed = 0; seed < 2000; ++seed) {
        std::mt19937 random(seed);
        const Graph graph = random_graph(random);
        const std::vector<Index> largest = partners_by(graph, Method::largest);
        const std::vector<Index> closest = partners_by(graph, Method::closest);
        std::set<Index> truths;
        double total = 0;
        for (Index i = 0, matched = 0; i < graph.contenders.size(); ++i) {
            matched += largest[i] == none ? 0U : 1U;
            CHECK(matched == best_by_brute_force(graph, i + 1).first);
            if (closest[i] == none) continue;
            CHECK(truths.insert(closest[i]).second);
            total +=
                std::ranges::find(graph.pairs_of(graph.contenders[i]), closest[i], &Pair::truth)
                    ->similarity;
        }
        const auto best = best_by_brute_force(graph, size_of(graph.contenders));
        CHECK(truths.size() == best.first);
        CHECK(total == best.second);
    }
}

TEST_CASE("the candidate search finds every pair that passes the threshold") {
    for (const double iou : {0.02, 0.35, 0.5}) {
        std::mt19937 random(7);
        Dataset data;
        data.images.ids.intern("flock");
        data.classes.intern("bird");
        for (Objects* objects : {&data.truths, &data.detections}) {
            for (int i = 0; i < 300; ++i) objects->add(0, 0, random_box(random, 150, 30));
        }
        std::size_t expected = 0;
        for (const Box& truth : data.truths.box) {
            for (const Box& detection : data.detections.box)
                expected += similarity(detection, truth) >= iou ? 1U : 0U;
        }
        CHECK(expected > 40);
        CHECK(Matcher(data, rules_of({.iou = iou}), 1).candidates()[0].same_class.pairs.size() ==
              expected);
    }
}

TEST_CASE("the radix sort equals a stable sort") {
    std::mt19937 random(3);
    std::vector<double> scores{0.0, -0.0, 1e300, -1e300, 1e299, 1e-320, -2.5};
    for (int i = 0; i < 5000; ++i) {
        // Ties, and scores that differ only beyond single precision.
        scores.push_back(static_cast<double>(random() % 200) / 100 - 1 +
                         static_cast<double>(random() % 3) * 1e-13);
    }
    std::vector<Index> rows = every_row(scores.size());
    std::vector<Index> expected = rows;
    sort_by_score(rows, scores);
    std::ranges::stable_sort(expected, std::greater{}, [&](Index row) { return scores[row]; });
    CHECK(rows == expected);
}

TEST_CASE("a sweep with weights equals one with repeated rows") {
    std::mt19937 random(5);
    std::vector<Outcome> outcomes;
    std::vector<double> scores;
    std::vector<int> weights;
    std::vector<Index> repeated;
    for (Index row = 0; row < 900; ++row) {
        const auto hit = static_cast<Lanes>(random() % 3 == 0 ? random() % 8 : 0);
        outcomes.push_back({hit, without(random() % 4 == 0 ? 5 : 7, hit)});
        scores.push_back(row == 0 ? 1 : scores.back() - static_cast<double>(random() % 2));
        weights.push_back(static_cast<int>(random() % 3));
        repeated.insert(repeated.end(), static_cast<std::size_t>(weights.back()), row);
    }
    Sweep weighted;
    Sweep plain;
    weighted.run(every_row(900), outcomes, scores, {.lanes = 7},
                 [&](Index row) { return weights[row]; });
    plain.run(repeated, outcomes, scores, {.lanes = 7}, unweighted);
    const auto counts = [](const Step& step) { return std::tuple(step.score, step.tp, step.fp); };
    for (Index lane = 0; lane < 3; ++lane) {
        CHECK(weighted.steps(lane).size() > 20);
        CHECK(std::ranges::equal(weighted.steps(lane), plain.steps(lane), {}, counts, counts));
    }
}

}  // namespace detmetrics::testing
