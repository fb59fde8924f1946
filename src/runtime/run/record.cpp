#include "runtime/run/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <optional>
#include <string_view>

#include "detmetrics/geometry/mask.hpp"
#include "report/json.hpp"
#include "runtime/model/provenance.hpp"
#include "runtime/run/latency.hpp"

namespace detmetrics::runtime {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view journal_format = "detmetrics.journal";
constexpr int record_version = 1;
constexpr std::string_view start_again = "Pass --restart to discard it, or choose another output";

/// Part 0, 1 or 2 of a picture's line.
std::string_view line_part(std::string_view line, int part) {
    for (; part > 0; --part) line.remove_prefix(std::min(line.find('\t'), line.size() - 1) + 1);
    return line.substr(0, line.find('\t'));
}

std::uintmax_t bytes_in(const fs::path& picture) {
    std::error_code unreadable;
    const std::uintmax_t bytes = fs::file_size(picture, unreadable);
    return unreadable ? 0 : bytes;
}

fs::path replaceable(const fs::path& output, const PictureFiles& files) {
    const fs::path among_pictures =
        fs::weakly_canonical(output).lexically_relative(fs::weakly_canonical(files.folder));
    if (std::ranges::count(files.names, among_pictures.generic_string()) > 0)
        throw Error("cannot write ", output.string(), ": it is one of the pictures");
    if (output.empty() || output == "-" || (fs::exists(output) && !fs::is_regular_file(output)))
        throw Error("cannot write '", output.string(), "': the detections need an ordinary file");
    return output;
}

std::string coco_annotations(const Frame& frame, std::size_t image, std::size_t before,
                             const Detector& detector) {
    const bool points = detector.model().family == Family::heatmap;
    const auto [width, height] = frame.size;
    std::string text;
    const auto out = std::back_inserter(text);
    for (const auto& [box, score, label, mask] : frame.detections) {
        fmt::format_to(out, R"({}{{"id":{},"image_id":{},"category_id":{},)",
                       text.empty() ? "" : ",", ++before, image, label);
        if (points) {
            fmt::format_to(out, R"("point":[{:.3f},{:.3f}])", box.centre().x, box.centre().y);
        } else {
            fmt::format_to(out, R"("bbox":[{:.2f},{:.2f},{:.2f},{:.2f}],"area":{:.2f},"iscrowd":0)",
                           box.x, box.y, box.width, box.height, box.width * box.height);
        }
        if (detector.settings().masks) {
            fmt::format_to(out, R"(,"segmentation":{{"size":[{},{}],"counts":{}}})", height, width,
                           report::one_line(Mask::from_runs(height, width, mask).counts()));
        }
        fmt::format_to(out, R"(,"score":{}}})", score);
    }
    return text;
}

Json coco_categories(const Detector& detector, std::size_t seen) {
    const Model& model = detector.model();
    const std::vector<Index> all =
        every_row(std::max({model.classes.size(), model.head.classes, seen}));
    Json categories = Json::array();
    for (const Index label : detector.only().empty() ? all : detector.only()) {
        if (model.classes.empty()) {
            categories.push_back({{"id", label}});
        } else if (!model.classes[label].empty()) {
            categories.push_back({{"id", label}, {"name", model.classes[label]}});
        }
    }
    return categories;
}

}  // namespace

std::string fingerprint(const Detector& detector) {
    Json header{{"format", journal_format}, {"version", record_version}};
    header.update(provenance(detector));
    header["model"].erase("name");  // A model is the same one under any name.
    header["model"]["classes"] = detector.model().classes;
    return report::one_line(header);
}

/// What the journal keeps of a picture besides its COCO records.
struct Record::Tally {
    std::uintmax_t bytes = 0;
    std::size_t detections = 0;
    std::size_t classes = 0;  ///< One more than the highest class number.
    std::size_t tiles = 0;
    bool capped = false;
    bool first = false;
    std::array<float, 4> ms{};
    std::string failure{};

    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Tally, bytes, detections, classes, tiles, capped, first, ms,
                                   failure)
};

Record::Record(const fs::path& output, const Detector& detector, const PictureFiles& files,
               bool restart)
    : output_(replaceable(output, files)),
      detector_(detector),
      files_(files),
      journal_(output.string() + ".partial") {
    if (!restart) resume();
    summary_.resumed = size();
    if (size() > 0) return;
    journal_.truncate(0);
    journal_.append(fingerprint(detector_));
}

Record::~Record() {
    std::error_code ignored;
    if (size() == 0) fs::remove(journal_.path(), ignored);
}

/// A picture's result can depend on the rest of its batch, so only whole batches are taken up.
void Record::resume() {
    std::optional<std::string> header;
    std::vector<Tally> batch;
    std::size_t kept = 0;
    journal_.read([&](std::string_view line, std::size_t end) {
        if (!header) {
            header = line;
            return true;
        }
        const std::size_t index = size() + batch.size();
        if (index == 0) require_same_run(*header);
        std::string name;
        try {
            name = Json::parse(line_part(line, 0)).at("file_name").get<std::string>();
            batch.push_back(nlohmann::json::parse(line_part(line, 1)).get<Tally>());
        } catch (const Json::exception&) {
            return false;
        }
        if (index >= files_.names.size() ||
            report::one_line(name) != report::one_line(files_.names[index]) ||
            batch.back().bytes != bytes_in(files_.folder / files_.names[index])) {
            throw Error(journal_.path().string(), ": the pictures have changed since this run was ",
                        "interrupted, at or before ", name, ".\n", start_again);
        }
        if (std::ssize(batch) < *detector_.settings().batch) return true;
        for (const Tally& tally : batch) count(tally);
        batch.clear();
        kept = end;
        return true;
    });
    journal_.truncate(kept);
}

void Record::require_same_run(std::string_view header) const {
    const Json then = Json::parse(header, nullptr, false);
    const Json now = Json::parse(fingerprint(detector_));
    const auto refusal = [&](const auto&... reason) {
        return Error(journal_.path().string(), ": cannot resume this run: ", reason..., ".\n",
                     start_again);
    };
    const auto earlier = [&](const std::string& path) {
        const Json::json_pointer pointer(path);
        return then.contains(pointer) ? then[pointer] : Json();
    };
    if (earlier("/format") != now["format"] || earlier("/version") != now["version"])
        throw refusal("it is not in version ", record_version, " of the journal's format");
    if (detector_.signature().sha256.empty())
        throw refusal("nothing shows that the model is the same, as it has no hash");
    if (earlier("/model/sha256") != now["model"]["sha256"])
        throw refusal("it was made with another model");
    for (const char* part : {"model", "settings"}) {
        for (const auto& entry : now[part].items()) {
            const Json old = earlier(concat('/', part, '/', entry.key()));
            if (old == entry.value()) continue;
            if (entry.key() == "classes") throw refusal("its classes had other names");
            throw refusal("its ", entry.key(), " was ", report::one_line(old), " and is now ",
                          report::one_line(entry.value()));
        }
    }
}

void Record::add(const Frame& frame) {
    const std::string& name = files_.names[size()];
    Json image{{"id", size() + 1}, {"file_name", name}};
    if (frame.size.width > 0)
        image.update({{"width", frame.size.width}, {"height", frame.size.height}});
    if (!frame.failure.empty()) image["failure"] = frame.failure;
    const auto& [decode, preprocess, inference, postprocess] = frame.timing;
    Tally tally{.bytes = bytes_in(files_.folder / name),
                .detections = frame.detections.size(),
                .tiles = frame.tiles,
                .capped = frame.capped,
                .first = std::cmp_less(size() - summary_.resumed, *detector_.settings().batch),
                .ms = {static_cast<float>(decode), static_cast<float>(preprocess),
                       static_cast<float>(inference), static_cast<float>(postprocess)},
                .failure = frame.failure};
    for (const Detection& found : frame.detections)
        tally.classes = std::max<std::size_t>(tally.classes, found.label + 1);
    journal_.append(concat(report::one_line(image), '\t', report::one_line(nlohmann::json(tally)),
                           '\t',
                           coco_annotations(frame, size() + 1, summary_.detections, detector_)));
    count(tally);
}

void Record::count(const Tally& tally) {
    if (tally.failure.empty()) {
        (tally.first ? first_times_ : times_).push_back(tally.ms);
    } else if (summary_.failed++ < 3) {
        failures_.push_back(concat(files_.names[size()], " (", tally.failure, ')'));
    }
    ++summary_.pictures;
    summary_.detections += tally.detections;
    summary_.tiled += tally.tiles > 0 ? 1 : 0;
    capped_ += tally.capped ? 1 : 0;
    classes_seen_ = std::max(classes_seen_, tally.classes);
}

Summary Record::finish() {
    summary_.latency_ms = latency_of(times_.empty() ? first_times_ : times_);
    if (summary_.failed > 0) {
        summary_.warnings.push_back(concat(counted(summary_.failed, "picture"),
                                           " failed, and the output says so: ", examples(failures_),
                                           summary_.failed > 3 ? " and others" : ""));
    }
    if (capped_ > 0) {
        summary_.warnings.push_back(
            concat("on ", counted(capped_, "picture"), " the model gave as many detections as ",
                   "it can, so animals may be missing. Pass a smaller --tile"));
    }
    const fs::path target = fs::weakly_canonical(output_);
    const fs::path draft = target.string() + ".partial.draft";
    try {
        write_coco(draft);
        if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
        fs::rename(draft, target);
    } catch (const std::system_error&) {
        const std::string reason = std::generic_category().message(errno);
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw Error("cannot write ", output_.string(), ": ", reason, ". The results are safe in ",
                    journal_.path().string(), ": run the same command again");
    }
    fs::remove(journal_.path());
    return summary_;
}

void Record::write_coco(const fs::path& path) const {
    Json info{{"format", "detmetrics.detections"}, {"version", record_version}};
    info.update(provenance(detector_));
    info["latency_ms"] = Json::object();
    for (const auto& [name, value] : summary_.latency_ms) info["latency_ms"][name] = value;

    std::ofstream out;
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out.open(path, std::ios::binary);
    const auto copy = [&](std::string_view list, int part) {
        out << ",\n\"" << list << "\":[";
        std::size_t lines = 0;
        std::string_view separator = "\n";
        journal_.read([&](std::string_view line, std::size_t /*end*/) {
            const std::string_view records = lines++ == 0 ? "" : line_part(line, part);
            if (!records.empty()) out << std::exchange(separator, ",\n") << records;
            return true;
        });
        if (lines != size() + 1)
            throw Error(journal_.path().string(), " was changed during the run");
        out << "\n]";
    };
    out << "{\"info\":" << report::one_line(info)
        << ",\n\"categories\":" << report::one_line(coco_categories(detector_, classes_seen_));
    copy("images", 0);
    copy("annotations", 2);
    out << "}\n";
    out.close();
}

}  // namespace detmetrics::runtime
