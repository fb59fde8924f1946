#include "detmetrics/io/evaluate.hpp"

#include <utility>

#include "detmetrics/evaluate.hpp"

namespace detmetrics::io {

Result evaluate(const std::filesystem::path& truth, const std::filesystem::path& detections,
                const Options& options, const InputOptions& inputs) {
    rules_of(options);  // Bad options should fail before a gigabyte is read.
    Annotations truths = read_truth(truth, inputs, options.threads);
    return evaluate(std::move(truths), read_detections(detections, inputs, options.threads),
                    options);
}

Result evaluate(Annotations truth, Annotations detections, const Options& options) {
    Options after_join = options;
    after_join.map.clear();
    Result result = detmetrics::evaluate(
        join(std::move(truth), std::move(detections), options.map, options.class_agnostic),
        after_join);
    result.settings = options;
    return result;
}

}  // namespace detmetrics::io
