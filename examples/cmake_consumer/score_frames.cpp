// Scores a detector frame by frame, with the header-only core.
#include <detmetrics/detmetrics.hpp>
#include <iostream>
#include <vector>

int main() try {
    using detmetrics::Box;  // x, y, width, height
    detmetrics::Evaluator<Box> evaluator({"corvid", "pigeon"}, {.iou = 0.35, .by = {"lighting"}});

    const std::vector<detmetrics::Truth<Box>> truths{{{100, 100, 20, 20}, "corvid"},
                                                     {{300, 80, 24, 18}, "pigeon"}};
    const std::vector<detmetrics::Detection<Box>> detections{{{104, 102, 20, 20}, "corvid", 0.9}};
    evaluator.add("plot7/0412.jpg", truths, detections, {{"lighting", "dusk"}});
    evaluator.add("plot7/0413.jpg", {}, {}, {{"lighting", "day"}});

    const detmetrics::Result result = evaluator.compute();
    for (const auto& [lighting, stratum] : result.strata.at("lighting")) {
        std::cout << lighting << ": found " << stratum.overall.tp << " of "
                  << stratum.overall.truths << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
