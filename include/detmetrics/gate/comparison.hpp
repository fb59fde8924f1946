// What goes into a comparison of models, and what comes out.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "detmetrics/gate/changes.hpp"
#include "detmetrics/gate/rules.hpp"
#include "detmetrics/gate/verdicts.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics {

struct CompareOptions {
    Gate gate{};
    Resampling resampling{};
    bool strict = false;  ///< An inconclusive comparison blocks, as a failed one does.
    bool search = true;   ///< Look for the slices that got worst. It never changes a verdict.
};

struct ComparedModel {
    std::string name{};
    Result result{};
    Verdict verdict = Verdict::pass;  ///< Of a candidate: the worst of its checks.
    Changes changes{};                ///< Of a candidate, from the baseline.

    /// The typical time per image, if the detections record it.
    [[nodiscard]] Figure latency_ms() const {
        const double* median = result.data().latency_ms.find("total_p50");
        return median == nullptr ? Figure() : *median;
    }
};

struct Comparison {
    Verdict verdict = Verdict::pass;  ///< The worst of the checks that are not waived.
    std::vector<GateCheck> checks{};
    /// The waived checks that have fewer than `min_truths` truths. The others are in `checks`.
    std::vector<GateCheck> waived{};
    std::vector<GateCheck> slices{};  ///< What the search found significantly worse, surest first.
    std::size_t slices_searched = 0;
    std::vector<ComparedModel> models{};  ///< The baseline, then the candidates.
    CompareOptions settings{};  ///< With the condition that the images were in fact grouped by.
    Index groups = 0;           ///< How many groups, images or blocks were resampled.
    std::string resampled{};    ///< The same in words: "12 groups by site".
    std::vector<std::string> warnings{};

    /// 0 to go ahead, 1 if the gate failed, 3 if it is strict and inconclusive.
    [[nodiscard]] int exit_code() const {
        if (verdict == Verdict::inconclusive && settings.strict) return 3;
        return verdict == Verdict::fail ? 1 : 0;
    }
};

namespace detail {

/// The settings that two models must share, as text.
inline Named<std::string> shared_settings(const Result& result) {
    const bool sound = result.data().is_sound();
    return option_texts(resolved(result.settings), [&](const Option& option) {
        return option.is(Option::shared) && option.applies(sound);
    });
}

/// Throws Error unless the `shared_settings` of `candidate` are the baseline's, where those say.
inline void require_settings(const Named<std::string>& baseline, const Result& candidate) {
    for (const auto& [name, value] : shared_settings(candidate)) {
        const std::string* before = baseline.find(name);
        if (before == nullptr || *before == value) continue;
        throw Error("the settings differ: ", name, " is ", *before, " for the baseline but ", value,
                    " for the candidate");
    }
}

/// The word that stands for a model in place of its name.
inline std::string_view role_of(std::size_t model) { return model == 0 ? "baseline" : "candidate"; }

/// The threshold that `gate` freezes for each of the models called `names`, the baseline first.
inline std::vector<Figure> frozen_scores(const Gate& gate, const std::vector<std::string>& names) {
    std::vector<std::string> known = names;
    known.insert(known.end(), {concat(role_of(0)), concat(role_of(1))});
    for (const auto& entry : gate.scores) {
        if (std::ranges::find(known, entry.first) == known.end())
            throw unknown("model in the scores", entry.first, known);
    }
    std::vector<Figure> scores;
    for (std::size_t i = 0; i < names.size(); ++i) {
        // A role is always a role, even if some file happens to bear its name.
        const bool named = names[i] != role_of(0) && names[i] != role_of(1);
        const double* score = named ? gate.scores.find(names[i]) : nullptr;
        if (score == nullptr) score = gate.scores.find(role_of(i));
        scores.push_back(score == nullptr ? Figure() : *score);
    }
    return scores;
}

}  // namespace detail

}  // namespace detmetrics
