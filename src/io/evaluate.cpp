#include "detmetrics/io/evaluate.hpp"

#include <utility>

#include "detmetrics/evaluate.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Lets `--by lighting` find a column headed "Lighting".
void respell(Factors& factors, const Options& options) {
    std::vector<std::string> wanted;
    for (const std::string& axes : options.by)
        std::ranges::move(split(axes, ':'), std::back_inserter(wanted));
    for (const std::string& filter : options.where)
        wanted.emplace_back(trimmed(filter.substr(0, filter.find_first_of("!="))));
    for (const std::string& name : wanted) {
        const auto alike = std::ranges::find_if(factors, [&](const auto& entry) {
            return header_key(entry.first) == header_key(name);
        });
        if (alike != factors.end()) factors.try_emplace(name, alike->second);
    }
}

}  // namespace

Result evaluate(const std::filesystem::path& truth, const std::filesystem::path& detections,
                const Options& options, const InputOptions& inputs) {
    rules_of(options);  // Bad options should fail before a gigabyte is read.
    Annotations truths = read_truth(truth, inputs, options.threads);
    return evaluate(std::move(truths), read_detections(detections, inputs, options.threads),
                    options);
}

Result evaluate(Annotations truth, Annotations detections, const Options& options) {
    for (Factors* factors :
         {&truth.images.conditions, &truth.objects.attributes, &detections.objects.attributes})
        respell(*factors, options);
    Options after_join = options;
    after_join.map.clear();
    Result result = detmetrics::evaluate(join(std::move(truth), std::move(detections), options.map,
                                              options.class_agnostic, options.threads),
                                         after_join);
    result.settings = options;
    return result;
}

}  // namespace detmetrics::io
