// Times the C++ interface by itself: `add` for each image, then `compute`. table.py writes its
// input, builds it and runs it.
//
// Each line of the input is an object: image, class, whether it is a detection, score or crowd
// flag, and box. The images are in order.
#include <chrono>
#include <ctime>
#include <detmetrics/evaluator.hpp>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

namespace dm = detmetrics;

struct Image {
    std::vector<dm::Truth<dm::Box>> truths;
    std::vector<dm::Detection<dm::Box>> detections;
};

int main() {
    std::ios::sync_with_stdio(false);
    std::vector<Image> images;
    std::size_t image = 0;
    std::int64_t label = 0;
    bool detected = false;
    double value = 0;
    dm::Box box;
    while (std::cin >> image >> label >> detected >> value >> box.x >> box.y >> box.width >>
           box.height) {
        images.resize(image + 1);
        if (detected) {
            images[image].detections.push_back({box, label, value});
        } else {
            const dm::Role role = value == 0 ? dm::Role::object : dm::Role::crowd;
            images[image].truths.push_back({box, label, role});
        }
    }

    const auto start = std::chrono::steady_clock::now();
    const std::clock_t cpu_start = std::clock();
    dm::Evaluator<dm::Box> evaluator(std::vector<std::string>(), {.protocol = dm::protocols::coco});
    for (std::size_t i = 0; i < images.size(); ++i)
        evaluator.add(std::to_string(i), images[i].truths, images[i].detections);
    const double ap = evaluator.compute().overall.ap.value_or(-1);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << std::setprecision(17) << R"({"seconds": )" << seconds.count() << R"(, "cpu": )"
              << static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC
              << R"(, "figures": [)" << ap << "]}\n";
}
