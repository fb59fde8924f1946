#include "detmetrics/io/evaluate.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "detmetrics/evaluate.hpp"
#include "io/metadata/class_scores.hpp"

namespace detmetrics::io {

Result evaluate(const Source& truth, const Source& detections, const Options& options,
                const InputOptions& inputs) {
    rules_of(options);  // Bad options should fail before a gigabyte is read.
    InputOptions own = inputs;
    own.presence = !options.presence.empty();
    Annotations truths = read_truth(truth, own, options.threads);
    own.presence = own.presence || truths.objects.unplaced();
    return evaluate(std::move(truths), read_detections(detections, own, options.threads), options,
                    own);
}

Result evaluate(Annotations truth, Annotations detections, const Options& options,
                const InputOptions& inputs) {
    Options own = options;
    if (!inputs.class_scores.empty()) own.class_score.merge(read_class_scores(inputs.class_scores));
    if (truth.images.labelled_by_sequence) {
        if (own.presence == "image")
            throw Error(truth.source,
                        " labels whole sequences, not their images. Pass --presence sequence");
        if (own.presence.empty()) own.presence = "sequence";
    }
    return evaluate_joined(join(std::move(truth), std::move(detections), own, inputs), own);
}

Options validated(const Source& truth, const Source& detections, Options options,
                  const InputOptions& inputs) {
    const auto for_another_set = [](auto all) {
        for_each_option(all, []<class T>(T& value, const Option& option) {
            if (option.is(Option::of_one_set)) value = T();
        });
        return all;
    };
    if (!options.score) options.score = ScoreRule(ScoreRule::Goal::best, 1);
    const Result result =
        evaluate(truth, detections, for_another_set(options), for_another_set(inputs));
    if (!result.score)
        throw Error("the validation set has no detections to choose a threshold from");
    options.score = std::min(*result.score, std::numeric_limits<double>::max());
    options.class_score.merge(ClassScores(result.class_scores));
    options.per_class = false;
    return options;
}

}  // namespace detmetrics::io
