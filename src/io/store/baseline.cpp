// A baseline holds the detections as columns, so that it gives every figure and interval that they
// would. Outlines are large, so it holds only their overlaps with the truths.
#include "detmetrics/io/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "detmetrics/evaluate.hpp"
#include "detmetrics/gate/comparison.hpp"
#include "io/parse/files.hpp"

namespace detmetrics::io {
namespace {

using BaselineJson = nlohmann::ordered_json;
constexpr std::string_view baseline_format = "detmetrics.baseline";
constexpr int baseline_version = 2;
constexpr std::array baseline_box_columns{std::pair("x", &Box::x), std::pair("y", &Box::y),
                                          std::pair("width", &Box::width),
                                          std::pair("height", &Box::height)};

/// The images and the truths in an order that does not depend on that of a file's records.
struct CanonicalTruth {
    std::vector<Index> images;
    std::vector<Index> truths;
    std::string fingerprint;

    explicit CanonicalTruth(const Matcher& matcher)
        : images(every_row(matcher.data().images.size())) {
        const Dataset& data = matcher.data();
        std::ranges::sort(images, {}, [&](Index image) {
            return std::tie(data.images.name(image), data.images.ids[image]);
        });
        std::uint64_t hash = 0xCBF2'9CE4'8422'2325;  // FNV-1a
        const auto digest = [&](std::string_view text) {
            for (const char c : text)
                hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01B3;
        };
        for (const Index image : images) {
            digest(concat('\n', data.images.name(image)));
            std::vector<Index> rows(matcher.truths_on(image).begin(),
                                    matcher.truths_on(image).end());
            std::ranges::sort(rows, [&](Index a, Index b) {
                return content_less(data.truths, data.classes, a, b);
            });
            for (const Index row : rows) {
                const auto [x, y, width, height] = data.truths.box[row];
                const Role role = data.truths.role[row];
                const std::string name =
                    role == Role::anything ? "" : data.classes[data.truths.label[row]];
                digest(concat('\t', name, ' ', x, ' ', y, ' ', width, ' ', height, ' ',
                              data.truths.stated_area[row], ' ', static_cast<int>(role)));
                truths.push_back(row);
            }
        }
        fingerprint = fmt::format("{:016x}", hash);
    }
};

std::vector<Index> places_in(const std::vector<Index>& order) {
    std::vector<Index> places(order.size());
    for (Index place = 0; place < order.size(); ++place) places[order[place]] = place;
    return places;
}

/// Most models give single precision, whose numbers are exact in half as many digits.
template <class Value>
BaselineJson saved_column(Index rows, const Value& value) {
    const auto shortened = [](double number) {
        return *to_number(concat(static_cast<float>(number)));
    };
    const bool single = std::ranges::all_of(every_row(rows), [&](Index row) {
        return std::abs(value(row)) < 1e30 &&
               static_cast<float>(shortened(value(row))) == value(row);
    });
    BaselineJson values = BaselineJson::array();
    for (Index row = 0; row < rows; ++row)
        values.push_back(single ? shortened(value(row)) : value(row));
    return {{single ? "float32" : "float64", std::move(values)}};
}

std::vector<double> loaded_column(const BaselineJson& column) {
    if (!column.contains("float32")) return column.at("float64");
    const std::vector<float> values = column.at("float32");
    return {values.begin(), values.end()};
}

/// Rows of (detection, place of the truth, overlap).
BaselineJson saved_overlaps(const Matcher& matcher, const CanonicalTruth& truth) {
    const std::vector<Index> places = places_in(truth.truths);
    BaselineJson overlaps = BaselineJson::array();
    for (const Candidates& block : matcher.candidates()) {
        for (const Graph* graph : {&block.same_class, &block.other_class}) {
            for (const Contender& contender : graph->contenders) {
                for (const Pair& pair : graph->pairs_of(contender))
                    overlaps.push_back(
                        {contender.detection, places[graph->truths[pair.truth]], pair.similarity});
            }
        }
    }
    return overlaps;
}

void load_overlaps(const BaselineJson& saved, const CanonicalTruth& truth, const Protocol& protocol,
                   Dataset& data) {
    OptionalColumn<double>& areas = data.detections.stated_area;
    for (const auto& [row, size] :
         saved.at("outlined").get<std::vector<std::pair<Index, double>>>()) {
        if (row >= data.detections.size()) throw std::out_of_range("outlined");
        if (areas[row] < 0 || !protocol.trusts_stated_area) areas.set(row, size);
    }
    auto& known = data.known_overlaps.emplace();
    for (const auto& [row, place, overlap] :
         saved.at("overlaps").get<std::vector<std::tuple<Index, Index, double>>>())
        known[{row, truth.truths.at(place)}] = overlap;
}

/// Version 1 held the three criteria as one: "IoU 0.5", "distance 8" or "inside".
Named<std::string> saved_settings(const BaselineJson& saved) {
    Named<std::string> settings;
    for (const auto& entry : saved.at("settings").items())
        settings.emplace_back(entry.key(), entry.value());
    if (const std::string* criterion = settings.find("criterion")) {
        const std::vector<std::string> words = split(lowercase(*criterion), ' ');
        settings.emplace_back(words[0], words.size() > 1 ? words[1] : "on");
    }
    return settings;
}

BaselineJson saved_detections(const Matcher& matcher, const CanonicalTruth& truth) {
    const Objects& objects = matcher.data().detections;
    const Index rows = objects.size();
    const std::vector<Index> places = places_in(truth.images);
    BaselineJson saved{
        {"points", objects.points}, {"class", objects.label}, {"image", BaselineJson::array()}};
    for (const Index image : objects.image) saved["image"].push_back(places[image]);
    for (const auto& column : baseline_box_columns)
        saved[column.first] =
            saved_column(rows, [&](Index row) { return objects.box[row].*column.second; });
    if (objects.scored())
        saved["score"] = saved_column(rows, [&](Index row) { return objects.score[row]; });
    if (!objects.stated_area.unused())
        saved["area"] = saved_column(rows, [&](Index row) { return objects.stated_area[row]; });
    saved["attributes"] = BaselineJson::object();
    for (const auto& [name, factor] : objects.attributes) {
        for (Index row = 0; row < rows; ++row) saved["attributes"][name].push_back(factor[row]);
    }
    for (Index row = 0; row < rows; ++row) {
        if (objects.role[row] == Role::vague) saved["vague"].push_back(row);
    }
    if (objects.outline.unused() || matcher.rules().measure != Measure::iou) return saved;
    saved["outlined"] = BaselineJson::array();
    for (Index row = 0; row < rows; ++row) {
        if (objects.outline[row])
            saved["outlined"].push_back({row, objects.outline[row]->own_area()});
    }
    saved["overlaps"] = saved_overlaps(matcher, truth);
    return saved;
}

void load_detections(const BaselineJson& saved, const std::vector<Index>& labels,
                     const CanonicalTruth& truth, Dataset& data) {
    const std::vector<Index> images = saved.at("image");
    const std::vector<Index> classes = saved.at("class");
    std::vector<Box> boxes(images.size());
    for (const auto& [name, member] : baseline_box_columns) {
        const std::vector<double> values = loaded_column(saved.at(name));
        for (Index row = 0; row < boxes.size(); ++row) boxes[row].*member = values.at(row);
    }
    const auto optional_column = [&](const char* name) {
        return saved.contains(name) ? loaded_column(saved.at(name)) : std::vector<double>();
    };
    const std::vector<double> scores = optional_column("score");
    const std::vector<double> areas = optional_column("area");
    Objects& objects = data.detections;
    objects = {.points = saved.at("points")};
    for (Index row = 0; row < images.size(); ++row) {
        objects.add(truth.images.at(images[row]), labels.at(classes.at(row)), boxes[row],
                    scores.empty() ? Figure() : scores.at(row));
        if (!areas.empty()) objects.stated_area.set(row, areas.at(row));
        for (const auto& attribute : saved.at("attributes").items())
            objects.attributes.set(attribute.key(), row,
                                   attribute.value().at(row).get<std::string>());
    }
    for (const Index row : saved.value("vague", std::vector<Index>())) {
        if (row < objects.size()) objects.role.set(row, Role::vague);
    }
}

/// The candidate's truth with the baseline's detections.
Dataset baseline_dataset(const BaselineJson& saved, const Result& candidate) {
    if (saved.at("version") != 1 && saved.at("version") != baseline_version) {
        throw Error("this baseline has version ", saved.at("version").dump(),
                    ", and this release reads up to version ", baseline_version,
                    ". Upgrade detmetrics");
    }
    require_settings(saved_settings(saved), candidate);
    const CanonicalTruth truth(candidate.evaluation->matcher());
    if (const BaselineJson& then = saved.at("truth"); then.at("fingerprint") != truth.fingerprint) {
        throw Error("the truth differs from the one that this baseline was saved with (then ",
                    counted(then.at("images"), "image"), " and ",
                    counted(then.at("truths"), "truth"), ", now ", truth.images.size(), " and ",
                    truth.truths.size(), "). Save it again with evaluate --save-baseline");
    }
    Dataset data = candidate.data();
    data.notes = {"Read a saved baseline"};
    data.warnings.clear();
    data.latency_ms.clear();
    for (const auto& entry : saved.at("latency_ms").items())
        data.latency_ms.emplace_back(entry.key(), entry.value());
    data.images.state = OptionalColumn<ImageState>();
    for (const Index place : saved.at("failed_images").get<std::vector<Index>>())
        data.images.state.set(truth.images.at(place), ImageState::failed);
    std::vector<Index> labels;
    for (const auto& name : saved.at("classes"))
        labels.push_back(data.classes.intern(name.get<std::string>()));
    const BaselineJson& detections = saved.at("detections");
    load_detections(detections, labels, truth, data);
    if (detections.contains("overlaps"))
        load_overlaps(detections, truth, candidate.settings.protocol, data);
    data.remade_curves.clear();
    labels.push_back(data.classes.size());
    for (Index i = 0; saved.contains("curves") && i < labels.size(); ++i) {
        data.remade_curves.resize(data.classes.size() + 1);
        for (const auto& step : saved.at("curves").at(i))
            data.remade_curves[labels[i]].push_back({step.at(0), step.at(1), step.at(2)});
    }
    return data;
}

Result baseline_result(const BaselineJson& saved, const Result& candidate, Options options,
                       std::optional<double> frozen) {
    options.presence = candidate.settings.presence;
    // JSON has no infinity, which is the threshold of a class that meets its goal at none.
    const auto threshold = [](const BaselineJson& score) {
        return score.is_null() ? HUGE_VAL : score.get<double>();
    };
    const bool own = saved.contains("class_scores");
    if (frozen || own || !saved.at("score").is_null()) {
        options.score = frozen;
        options.class_score.clear();
        options.per_class = false;
        if (!frozen && !saved.at("score").is_null()) options.score = threshold(saved.at("score"));
    }
    if (own && !frozen) {
        for (const auto& entry : saved.at("class_scores").items())
            options.class_score[entry.key()] = threshold(entry.value());
    }
    return score(baseline_dataset(saved, candidate), options);
}

}  // namespace

std::string to_baseline(const Result& result) {
    const Dataset& data = result.data();
    const CanonicalTruth truth(result.evaluation->matcher());
    BaselineJson saved{{"format", baseline_format}, {"version", baseline_version}};
    saved["truth"] = {{"fingerprint", truth.fingerprint},
                      {"images", truth.images.size()},
                      {"truths", truth.truths.size()}};
    for (const auto& [name, value] : shared_settings(result)) saved["settings"][name] = value;
    saved["score"] = result.score ? BaselineJson(*result.score) : BaselineJson();
    for (const auto& [name, score] : result.class_scores) saved["class_scores"][name] = score;
    saved["latency_ms"] = BaselineJson::object();
    for (const auto& [name, value] : data.latency_ms) saved["latency_ms"][name] = value;
    saved["failed_images"] = BaselineJson::array();
    for (Index place = 0; place < truth.images.size(); ++place) {
        if (data.images.state[truth.images[place]] == ImageState::failed)
            saved["failed_images"].push_back(place);
    }
    saved["classes"] = data.classes.names();
    for (const std::vector<Step>& steps : data.remade_curves) {
        BaselineJson& curve = saved["curves"].emplace_back(BaselineJson::array());
        for (const auto& [score, tp, fp] : steps) curve.push_back({score, tp, fp});
    }
    saved["detections"] = saved_detections(result.evaluation->matcher(), truth);
    return saved.dump(-1, ' ', false, BaselineJson::error_handler_t::replace) + '\n';
}

bool is_baseline(const std::filesystem::path& path) {
    return std::filesystem::is_regular_file(path) &&
           File(path).read(0, 128).find(concat('"', baseline_format, '"')) != not_found;
}

Result read_baseline(const std::filesystem::path& path, const Result& candidate,
                     const Options& options, std::optional<double> frozen) {
    const std::string text = read_text(path);
    return located([&] { return path.string(); },
                   [&] {
                       const auto damaged = [](std::string_view cause) {
                           return Error("this baseline is damaged (", cause, "). Save it again");
                       };
                       try {
                           return baseline_result(BaselineJson::parse(text), candidate, options,
                                                  frozen);
                       } catch (const BaselineJson::exception& error) {
                           throw damaged(error.what());
                       } catch (const std::out_of_range&) {
                           throw damaged("its columns do not fit together");
                       }
                   });
}

}  // namespace detmetrics::io
