// What a candidate must meet: the content of gate.toml. docs/gate.md describes each key.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "detmetrics/core/dictionary.hpp"
#include "detmetrics/core/error.hpp"
#include "detmetrics/stats/stratum_figures.hpp"

namespace detmetrics {

namespace detail {

/// As a class or a stratum: each one in turn.
inline constexpr std::string_view each_one = "*";
/// Figures of a whole run, which are recorded and not sampled.
inline constexpr std::string_view failed_images_metric = "failed_images";
inline constexpr std::string_view latency_prefix = "latency_ms.";

}  // namespace detail

/// A value in a rules file.
using GateValue = std::variant<bool, double, std::string>;

namespace detail {

template <class Wanted>
Wanted gate_value(std::string_view key, const GateValue& value) {
    if (const Wanted* wanted = std::get_if<Wanted>(&value)) return *wanted;
    constexpr std::array kinds{"true or false", "a number", "text in quotes"};
    throw Error(key, " must be ", kinds.at(GateValue(Wanted{}).index()));
}

}  // namespace detail

/// A drop is a change for the worse: a fall in recall, or a rise in false alarms.
struct GateRule {
    std::string metric{};      ///< Empty for AP, or F1 where there are no scores.
    std::string class_name{};  ///< Empty for all classes together.
    std::string stratum{};     ///< "lighting=dusk"; or "lighting" for each of its levels.
    Figure margin{};           ///< A significant drop past this fails.
    Figure min{};              ///< The hard limits, which take no account of chance.
    Figure max{};
    Figure max_drop{};

    [[nodiscard]] bool hard() const { return min || max || max_drop; }
    [[nodiscard]] bool recorded() const {
        return metric == detail::failed_images_metric || metric.starts_with(detail::latency_prefix);
    }

    /// The two halves of `stratum`.
    [[nodiscard]] std::string by() const {
        return std::string(detail::trimmed(std::string_view(stratum).substr(0, stratum.find('='))));
    }
    [[nodiscard]] std::string level() const {
        const std::size_t equals = stratum.find('=');
        if (equals == detail::not_found) return std::string(detail::each_one);
        return std::string(detail::trimmed(std::string_view(stratum).substr(equals + 1)));
    }

    void set(std::string_view key, const GateValue& value) {
        constexpr std::array<std::string_view, 7> keys{"metric", "class", "stratum", "margin",
                                                       "min",    "max",   "max_drop"};
        const std::array texts{&metric, &class_name, &stratum};
        const std::array numbers{&margin, &min, &max, &max_drop};
        const auto place = detail::parse_enum<std::size_t>("key", key, keys);
        if (place < texts.size()) {
            *texts.at(place) = detail::gate_value<std::string>(key, value);
        } else {
            *numbers.at(place - texts.size()) = detail::gate_value<double>(key, value);
        }
    }

    void validate() const {
        for (const Figure& limit : {margin, min, max, max_drop}) {
            if (limit && !std::isfinite(*limit)) throw Error("a limit is ", *limit);
        }
        if (margin.value_or(0) < 0 || max_drop.value_or(0) < 0)
            throw Error("a margin or max_drop cannot be negative");
        if (min && max && *min > *max) throw Error("min (", *min, ") is above max (", *max, ")");
        if (by().empty() && !stratum.empty())
            throw Error("cannot read the stratum '", stratum, "'. Write it like lighting=dusk");
        if (!recorded()) return validate_figure();
        if (!class_name.empty() || !stratum.empty())
            throw Error(metric, " is recorded for a whole run, so it has no class or stratum");
        if (margin || !hard())
            throw Error(metric, " is recorded once, so it has no interval. Give max or max_drop");
    }

private:
    void validate_figure() const {
        const detail::Statistic* statistic = detail::find_statistic(metric.empty() ? "ap" : metric);
        if (statistic == nullptr) {
            std::vector<std::string> known{std::string(detail::failed_images_metric),
                                           detail::concat(detail::latency_prefix, "total_p95")};
            for (const detail::Statistic* other : detail::statistics())
                known.emplace_back(other->name);
            throw detail::unknown("metric", metric, known);
        }
        if (statistic->better == detail::Statistic::Better::neither &&
            (margin || max_drop || !hard()))
            throw Error("neither more nor less ", metric,
                        " is better, so it takes only min and max");
        if (statistic->form == detail::Statistic::Form::error) return;
        if (!statistic->bounded() || statistic->total) {
            if (!margin && !hard()) throw Error(metric, " needs a margin or a limit of its own");
            return;
        }
        for (const Figure& limit : {margin, min, max, max_drop}) {
            if (limit && (*limit < 0 || *limit > 1))
                throw Error(statistic->name, " runs from 0 to 1, so it cannot have a limit of ",
                            *limit);
        }
    }
};

struct Gate {
    std::vector<GateRule> rules{};
    bool defaults = false;   ///< Apply the default rules even though there are others.
    double margin = 0.02;    ///< For the rules that set neither a margin nor a limit.
    double min_truths = 10;  ///< A smaller class or stratum that is waived is listed apart.
    /// Frozen thresholds, for "baseline", "candidate", or a model by its name.
    Named<double> scores{};

    void set(std::string_view key, const GateValue& value) {
        if (key == "defaults") {
            defaults = detail::gate_value<bool>(key, value);
        } else if (key == "margin" || key == "min_truths") {
            (key == "margin" ? margin : min_truths) = detail::gate_value<double>(key, value);
        } else if (key == "rule" || key == "scores") {
            throw Error("write ",
                        key == "rule" ? "each rule under [[rule]]" : "the scores under [scores]");
        } else {
            throw detail::unknown("key", key,
                                  std::array<std::string_view, 5>{"rule", "scores", "margin",
                                                                  "min_truths", "defaults"});
        }
    }

    /// Replaces any earlier threshold of that model.
    void set_score(const std::string& model, const GateValue& score) {
        std::erase_if(scores, [&](const auto& entry) { return entry.first == model; });
        scores.emplace_back(
            model, detail::gate_value<double>(detail::concat("the score of ", model), score));
    }

    void validate() const {
        if (!(margin >= 0 && margin <= 1))
            throw Error("the margin must be from 0 to 1, not ", margin);
        if (!(min_truths >= 0)) throw Error("min_truths must be 0 or more, not ", min_truths);
        for (const auto& [model, score] : scores) {
            if (!std::isfinite(score)) throw Error("the score of ", model, " is ", score);
        }
        for (std::size_t i = 0; i < rules.size(); ++i)
            detail::located([&] { return detail::concat("rule ", i + 1); },
                            [&] { rules[i].validate(); });
    }

    /// The rules to check, with the margins and the strata of `by` filled in. The default rules
    /// check each of `metrics` overall, in each class and in each stratum.
    [[nodiscard]] std::vector<GateRule> in_force(const std::vector<std::string>& metrics,
                                                 bool by_class,
                                                 const std::vector<std::string>& by) const {
        std::vector<GateRule> written;
        for (const std::string& metric : metrics) {
            if (!defaults && !rules.empty()) break;
            written.push_back({.metric = metric});
            if (by_class)
                written.push_back({.metric = metric, .class_name = std::string(detail::each_one)});
            if (!by.empty())
                written.push_back({.metric = metric, .stratum = std::string(detail::each_one)});
        }
        written.insert(written.end(), rules.begin(), rules.end());
        std::vector<GateRule> result;
        for (GateRule& rule : written) {
            if (!rule.margin && !rule.hard()) rule.margin = margin;
            if (rule.stratum != detail::each_one) {
                result.push_back(rule);
                continue;
            }
            if (by.empty())
                throw Error("a rule is for each stratum, but the results are split by none");
            for (auto axes = by.begin(); axes != by.end(); ++axes) {
                rule.stratum = *axes;
                if (std::find(by.begin(), axes, *axes) == axes) result.push_back(rule);
            }
        }
        return result;
    }
};

}  // namespace detmetrics
