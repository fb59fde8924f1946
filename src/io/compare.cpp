#include "detmetrics/io/compare.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "detmetrics/compare.hpp"
#include "detmetrics/io/baseline.hpp"
#include "detmetrics/io/evaluate.hpp"
#include "internal.hpp"

namespace detmetrics::io {
namespace {

/// Unless they are `given`, the shortest kind of name that tells the models apart.
std::vector<std::string> model_names(std::vector<std::string> given,
                                     const std::vector<Source>& sources, std::size_t count) {
    if (count < 2) throw Error("a comparison needs a baseline and a candidate");
    if (given.size() == count) return given;
    if (!given.empty()) throw Error("there are ", count, " models but ", given.size(), " names");
    for (const bool whole : {false, true}) {
        std::vector<std::string> names;
        for (const Source& source : sources) {
            const auto path = source.path.has_filename() ? source.path : source.path.parent_path();
            names.push_back((whole ? path : path.stem()).string());
        }
        std::set distinct(names.begin(), names.end());
        distinct.erase("");
        if (distinct.size() == count) return names;
    }
    for (std::size_t i = 0; i < count; ++i)
        given.push_back(concat(role_of(i), i > 0 && count > 2 ? concat(' ', i) : ""));
    return given;
}

}  // namespace

Comparison compare(const Source& truth, const std::vector<Source>& models,
                   const CompareOptions& settings, const Options& options,
                   const InputOptions& inputs, std::vector<std::string> names) {
    names = model_names(std::move(names), models, models.size());
    const std::vector<Figure> scores = frozen_scores(settings.gate, names);
    rules_of(options);  // Bad options should fail before a gigabyte is read.
    std::vector<Result> results(models.size());
    const auto score_model = [&](std::size_t i) {
        if (is_baseline(models[i].path)) {
            if (i == 0) return read_baseline(models[0].path, results[1], options, scores[0]);
            throw Error(models[i].text(),
                        " is a saved baseline, so it must come before the candidates");
        }
        Options own = options;
        Annotations truths = read_truth(truth, inputs, options.threads);
        Annotations detections = read_detections(models[i], inputs, options.threads);
        // A threshold for all models is for those that have scores. The others made their cut.
        if (scores[i] || !detections.objects.scored()) {
            own.score.reset();
            own.per_class = false;
        }
        if (scores[i]) own.score = *scores[i];
        return evaluate(std::move(truths), std::move(detections), own, inputs);
    };
    // The baseline comes last, because a saved one takes its truth from a candidate.
    for (std::size_t i = 1; i <= models.size(); ++i)
        results[i % models.size()] = score_model(i % models.size());
    const auto has_scores = [](const Result& result) { return result.data().detections.scored(); };
    if (options.score && std::ranges::none_of(results, has_scores))
        throw Error("no model's detections have scores to put a threshold on");
    return compare(results, settings, std::move(names));
}

Comparison compare(const std::vector<Result>& results, const CompareOptions& settings,
                   std::vector<std::string> names) {
    names = model_names(std::move(names), {}, results.size());
    std::vector<ComparedModel> models;
    models.reserve(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) models.push_back({names[i], results[i]});
    return detmetrics::compare(std::move(models), settings);
}

}  // namespace detmetrics::io
