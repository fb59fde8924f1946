// The C interface: each function checks its pointers, and turns what is thrown into a message.
#include <map>
#include <string>
#include <type_traits>

#include "detmetrics/detmetrics.h"
#include "detmetrics/detmetrics.hpp"
#include "detmetrics/flat.hpp"
#include "detmetrics/io/baseline.hpp"
#include "detmetrics/report/comparison.hpp"
#include "detmetrics/report/report.hpp"
#include "internal.hpp"

using namespace detmetrics;

// NOLINTBEGIN(readability-identifier-naming): the names are those of C.
struct dm_evaluator {
    Evaluator<Box> evaluator;
};

struct dm_result {
    Result result;
    Named<Figure> figures = flat_figures(result);
    std::string text{};
};

struct dm_comparison {
    Comparison comparison;
    std::string text{};
};
// NOLINTEND(readability-identifier-naming)

namespace {

thread_local std::string last_error;

template <class Call>
std::invoke_result_t<Call> guarded(const Call& call) noexcept {
    try {
        return call();
    } catch (const std::exception& error) {
        last_error = error.what();
    }
    if constexpr (std::is_pointer_v<std::invoke_result_t<Call>>) {
        return nullptr;
    } else {
        return -1;
    }
}

template <class T>
T* required(T* pointer, std::string_view name) {
    if (pointer == nullptr) throw Error(name, " is NULL");
    return pointer;
}

std::map<std::string, Words> settings_of(const char* const* list) {
    std::map<std::string, Words> settings;
    for (; list != nullptr && list[0] != nullptr; list += 2) {
        if (list[1] == nullptr) throw Error(list[0], " has no value");
        settings[list[0]].emplace_back(list[1]);
    }
    return settings;
}

Options options_of(const char* const* list) {
    Options options;
    for (auto [name, words] : settings_of(list)) {
        for_each_option(options, [&]<class T>(const T& /*member*/, const Option& option) {
            if (option.name != name || !requires { typename T::mapped_type; }) return;
            for (const std::string& entry : std::exchange(words, {})) {
                const std::size_t equals = entry.find('=');
                if (equals == not_found)
                    throw Error("write ", name, " as ", option.value, ", not ", entry);
                words.insert(words.end(), {entry.substr(0, equals), entry.substr(equals + 1)});
            }
        });
        if (!set_option(options, name, words))
            throw unknown("option", name,
                          option_texts(options, [](const Option&) { return true; }).names());
    }
    return options;
}

template <class Object>
auto objects_of(const dm_rows* rows) {
    if (rows == nullptr || rows->count == 0) return objects_in<Object, float>({}, {});
    if (rows->stride < 4 || static_cast<unsigned>(rows->format) > DM_CXCYWH)
        throw Error("the rows have no layout");
    return objects_in<Object, float>(
        {required(rows->numbers, "numbers"), rows->count * static_cast<std::size_t>(rows->stride)},
        {static_cast<BoxFormat>(rows->format), rows->stride, rows->box, rows->score, rows->label});
}

template <class Subject>
const char* written(std::string& text, const Subject& subject, const char* format,
                    const Named<std::string (*)(const Subject&)>& writers) {
    text = writers.at(required(format, "format"))(subject);
    return text.c_str();
}

}  // namespace

const char* dm_last_error() { return last_error.c_str(); }

dm_evaluator* dm_evaluator_create(size_t classes, const char* const* names,
                                  const char* const* options) {
    return guarded([&] {
        if (names == nullptr) return new dm_evaluator{Evaluator<Box>(classes, options_of(options))};
        Words list(classes);
        for (std::size_t i = 0; i < classes; ++i) list[i] = required(names[i], "a name");
        return new dm_evaluator{Evaluator<Box>(list, options_of(options))};
    });
}

int dm_add(dm_evaluator* evaluator, const char* image, const dm_rows* truths,
           const dm_rows* detections, const char* const* conditions) {
    return guarded([&] {
        Properties values;
        for (const auto& [name, words] : settings_of(conditions)) values[name] = words.back();
        required(evaluator, "evaluator")
            ->evaluator.add(required(image, "image"), objects_of<Truth<Box>>(truths),
                            objects_of<Detection<Box>>(detections), values);
        return 0;
    });
}

dm_result* dm_compute(const dm_evaluator* evaluator) {
    return guarded(
        [&] { return new dm_result{required(evaluator, "evaluator")->evaluator.compute()}; });
}

int dm_figure(const dm_result* result, const char* key, double* value) {
    return guarded([&] {
        const std::string_view wanted = required(key, "key");
        const Named<Figure>& figures = required(result, "result")->figures;
        const Figure* figure = figures.find(wanted);
        if (figure == nullptr) throw unknown("figure", wanted, figures.names());
        if (*figure) *required(value, "value") = **figure;
        return *figure ? 0 : 1;
    });
}

const char* dm_result_write(dm_result* result, const char* format) {
    return guarded([&] {
        dm_result& own = *required(result, "result");
        return written<Result>(own.text, own.result, format,
                               {{{"text", report::to_text},
                                 {"json", report::to_json},
                                 {"csv", report::to_csv},
                                 {"baseline", io::to_baseline}}});
    });
}

dm_comparison* dm_compare(const dm_result* baseline, const dm_result* candidate,
                          const char* const* settings) {
    return guarded([&] {
        CompareOptions options;
        for (const auto& [name, words] : settings_of(settings)) {
            const auto take = [&, key = std::string_view(name), &given = words]<class T>(
                                  std::string_view own, T& member) {
                if (key == own)
                    member =
                        parse_option<T>({.group = "", .name = own, .value = "", .help = ""}, given);
                return key == own;
            };
            if (!take("group_by", options.resampling.group_by) &&
                !take("resamples", options.resampling.resamples) &&
                !take("seed", options.resampling.seed) && !take("margin", options.gate.margin))
                throw unknown("setting", name, Words{"group_by", "resamples", "seed", "margin"});
        }
        return new dm_comparison{compare(required(baseline, "baseline")->result,
                                         required(candidate, "candidate")->result, options)};
    });
}

int dm_comparison_verdict(const dm_comparison* comparison) {
    return guarded(
        [&] { return static_cast<int>(required(comparison, "comparison")->comparison.verdict); });
}

const char* dm_comparison_write(dm_comparison* comparison, const char* format) {
    return guarded([&] {
        dm_comparison& own = *required(comparison, "comparison");
        return written<Comparison>(own.text, own.comparison, format,
                                   {{{"text", report::comparison_text},
                                     {"json", report::comparison_json},
                                     {"markdown", report::comparison_markdown},
                                     {"junit", report::comparison_junit}}});
    });
}

void dm_evaluator_free(dm_evaluator* evaluator) { delete evaluator; }
void dm_result_free(dm_result* result) { delete result; }
void dm_comparison_free(dm_comparison* comparison) { delete comparison; }
