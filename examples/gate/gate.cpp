// A gate with no Python. It scores a detector, compares it with a saved baseline under rules, and
// writes JUnit. `gate BASELINE` saves the baseline, and `gate BASELINE JUNIT` checks against it.
#include <detmetrics/detmetrics.hpp>
#include <detmetrics/io/baseline.hpp>
#include <detmetrics/report/comparison.hpp>
#include <detmetrics/report/write.hpp>
#include <iostream>
#include <vector>

namespace dm = detmetrics;

namespace {

/// Put your detector and your labels here. This one misses every tenth generated bird.
dm::Result score_detector() {
    dm::Evaluator<dm::Box> evaluator({"corvid", "pigeon"}, {.iou = 0.35, .score = 0.5});
    for (int frame = 0; frame < 200; ++frame) {
        const dm::Box bird{10.0 + frame, 40, 20, 20};
        std::vector<dm::Detection<dm::Box>> found;
        if (frame % 10 > 0) found.push_back({bird, frame % 2, 0.9});
        evaluator.add(frame, {{bird, frame % 2}}, found);
    }
    return evaluator.compute();
}

}  // namespace

int main(int count, char** words) try {
    if (count < 2) throw dm::Error("usage: gate BASELINE [JUNIT]");
    const dm::Result candidate = score_detector();
    if (count == 2) {
        dm::report::write_file(words[1], dm::io::to_baseline(candidate));
        return 0;
    }
    const dm::Result baseline = dm::io::read_baseline(words[1], candidate, candidate.settings);
    dm::CompareOptions options{.strict = true};
    options.gate.defaults = true;
    options.gate.rules.push_back({.metric = "recall", .class_name = "corvid", .min = 0.75});
    const dm::Comparison comparison = dm::compare(baseline, candidate, options);
    dm::report::write_file(words[2], dm::report::comparison_junit(comparison));
    std::cout << comparison;
    return comparison.exit_code();
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
