// Scores two files or folders: score_files TRUTH DETECTIONS
#include <detmetrics/io/evaluate.hpp>
#include <detmetrics/report/report.hpp>
#include <iostream>

int main(int count, char** words) try {
    if (count != 3) throw detmetrics::Error("usage: score_files TRUTH DETECTIONS");
    const detmetrics::Result result =
        detmetrics::io::evaluate(words[1], words[2], {.by = {"size"}});
    std::cout << detmetrics::report::to_text(result);
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
}
