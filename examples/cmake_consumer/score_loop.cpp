// Scores a detector inside its own loop, from its own types, and compares two versions of it.
#include <detmetrics/detmetrics.hpp>
#include <iostream>
#include <ranges>
#include <vector>

namespace {

struct Rect {  // As cv::Rect2f is.
    float x, y, width, height;
};

struct Bird {
    Rect rect;
    int species;
};

/// Stand-ins for the labels, and for a detector that writes x1, y1, x2, y2, score and class.
std::vector<Bird> labels_of(int frame) { return {{{100, 100, 20, 20}, frame % 2}}; }

std::vector<float> detect(int frame, float slip) {
    return {100 + slip, 100, 120 + slip, 120, 0.9F, static_cast<float>(frame % 2)};
}

detmetrics::Result score(float slip) {
    detmetrics::Evaluator<detmetrics::Box> evaluator(2, {.iou = 0.35});
    const auto as_truth = [](const Bird& bird) {
        return detmetrics::Truth<Rect>{bird.rect, bird.species};
    };
    for (int frame = 0; frame < 100; ++frame) {
        const std::vector<Bird> birds = labels_of(frame);
        const std::vector<float> output = detect(frame, slip);
        evaluator.add(frame, birds | std::views::transform(as_truth),
                      detmetrics::detection_rows(output));
    }
    return evaluator.compute();
}

}  // namespace

int main() try {
    const detmetrics::Result before = score(1);
    const detmetrics::Result after = score(15);
    std::cout << after << detmetrics::compare(before, after);
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
