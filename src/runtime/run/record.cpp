#include "runtime/run/record.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string_view>

#include "report/json.hpp"
#include "runtime/run/latency.hpp"

namespace detmetrics::runtime {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Tallies, file, bytes, detections, classes, tiles,
                                                capped, more, first, ms, seconds, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, input, detections, tallies, note)

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::string_view journal_format = "detmetrics.journal";
constexpr int journal_version = 2;
constexpr std::string_view start_again = "Pass --restart to discard it, or choose another output";

/// Part 0, 1 or 2 of an entry's line.
std::string_view line_part(std::string_view line, int part) {
    for (; part > 0; --part) line.remove_prefix(std::min(line.find('\t'), line.size() - 1) + 1);
    return line.substr(0, line.find('\t'));
}

std::uintmax_t bytes_in(const fs::path& file) {
    std::error_code unreadable;
    const std::uintmax_t bytes = fs::file_size(file, unreadable);
    return unreadable ? 0 : bytes;
}

fs::path replaceable(const fs::path& output, const Files& files) {
    const fs::path among_inputs =
        fs::weakly_canonical(output).lexically_relative(fs::weakly_canonical(files.folder));
    if (std::ranges::count(files.names, among_inputs.generic_string()) > 0)
        throw Error("cannot write ", output.string(), ": it is also an input");
    if (output.empty() || output == "-" || (fs::exists(output) && !fs::is_regular_file(output)))
        throw Error("cannot write '", output.string(), "': the detections need an ordinary file");
    return output;
}

}  // namespace

std::string Entry::encoded() const { return report::one_line(nlohmann::json(*this)); }
Entry Entry::decoded(std::string_view text) { return nlohmann::json::parse(text).get<Entry>(); }

std::string fingerprint(const Task& task) {
    Json header{{"format", journal_format}, {"version", journal_version}};
    header.update(Json::parse(task.provenance));
    header.erase("providers");      // Any GPU of any machine may go on with a run.
    header["model"].erase("name");  // A model is the same one under any name.
    header["model"]["classes"] = task.classes;
    return report::one_line(header);
}

Record::Record(const fs::path& output, const Task& task, const Files& files, bool restart)
    : output_(replaceable(output, files)),
      task_(task),
      files_(files),
      journal_(output.string() + ".partial") {
    if (!restart) resume();
    summary_.resumed = summary_.pictures;
    if (summary_.resumed > 0) return;
    journal_.truncate(0);
    journal_.append(fingerprint(task_));
}

Record::~Record() {
    std::error_code ignored;
    if (summary_.pictures == 0) fs::remove(journal_.path(), ignored);
}

/// Only whole batches are taken up.
void Record::resume() {
    std::optional<std::string> header;
    std::vector<Tallies> batch;
    std::size_t kept = 0;
    Position reached;
    journal_.read([&](std::string_view line, std::size_t end) {
        if (!header) {
            header = line;
            return true;
        }
        const std::size_t index = reached.file;
        if (index + reached.frames == 0) require_same_run(*header);
        try {
            batch.push_back(nlohmann::json::parse(line_part(line, 1)).get<Tallies>());
            if (batch.back().file.empty())  // In version 1.
                batch.back().file = Json::parse(line_part(line, 0)).at("file_name");
        } catch (const Json::exception&) {
            return false;
        }
        const std::string& name = batch.back().file;
        if (index >= files_.names.size() ||
            report::one_line(name) != report::one_line(files_.names[index]) ||
            batch.back().bytes != bytes_in(files_.folder / files_.names[index])) {
            throw Error(journal_.path().string(), ": the ", task_.noun,
                        "s have changed since this run was ", "interrupted, at or before ", name,
                        ".\n", start_again);
        }
        reached.pass(batch.back());
        if ((reached.frames > 0 ? reached.frames : reached.file) % task_.batch != 0) return true;
        for (const Tallies& tallies : batch) count(tallies);
        batch.clear();
        kept = end;
        return true;
    });
    journal_.truncate(kept);
}

void Record::require_same_run(std::string_view header) const {
    const Json then = Json::parse(header, nullptr, false);
    const Json now = Json::parse(fingerprint(task_));
    const auto refusal = [&](const auto&... reason) {
        return Error(journal_.path().string(), ": cannot resume this run: ", reason..., ".\n",
                     start_again);
    };
    const auto earlier = [&](const std::string& path) {
        const Json::json_pointer pointer(path);
        return then.contains(pointer) ? then[pointer] : Json();
    };
    if (earlier("/format") != now["format"] || earlier("/version") > now["version"])
        throw refusal("it is not in version ", journal_version, " of the journal's format");
    if (now["model"]["sha256"].is_null())
        throw refusal("nothing shows that the model is the same, as it has no hash");
    if (earlier("/model/sha256") != now["model"]["sha256"])
        throw refusal("it was made with another model");
    for (const char* part : {"model", "settings", "front_end"}) {
        Json fields = now.value(part, Json::object());
        if (const Json old = earlier(concat('/', part)); old.is_object()) {
            for (const auto& entry : old.items()) fields.emplace(entry.key(), nullptr);
        }
        for (const auto& entry : fields.items()) {
            const Json old = earlier(concat('/', part, '/', entry.key()));
            if (old == entry.value()) continue;
            if (entry.key() == "classes") throw refusal("its classes had other names");
            throw refusal("its ", entry.key(), " was ", report::one_line(old), " and is now ",
                          report::one_line(entry.value()));
        }
    }
}

void Record::add(Entry entry) {
    Tallies& tallies = entry.tallies;
    tallies.file = files_.names[position_.file];
    tallies.bytes = bytes_in(files_.folder / tallies.file);
    tallies.detections = entry.detections.size();
    tallies.first = summary_.pictures - summary_.resumed < task_.batch;
    const bool coco = task_.lists[1] == "annotations";  // It numbers its records.
    const std::size_t image = summary_.pictures + 1;
    if (coco) entry.input.insert(1, concat(R"("id":)", image, ','));
    std::string line = concat(entry.input, '\t', report::one_line(nlohmann::json(tallies)), '\t');
    for (std::size_t id = summary_.detections; std::string& record : entry.detections) {
        if (coco) record.insert(1, concat(R"("id":)", ++id, R"(,"image_id":)", image, ','));
        line.append(line.ends_with('\t') ? "" : ",").append(record);
    }
    journal_.append(line);
    count(tallies);
}

void Record::count(const Tallies& tallies) {
    if (tallies.failure.empty()) {
        (tallies.first ? first_times_ : times_).push_back(tallies.ms);
    } else {
        summary_.failures.emplace_back(tallies.file, tallies.failure);
    }
    position_.pass(tallies);
    ++summary_.pictures;
    summary_.failed = summary_.failures.size();
    summary_.detections += tallies.detections;
    summary_.seconds += tallies.seconds;
    summary_.tiled += tallies.tiles > 0 ? 1 : 0;
    capped_ += tallies.capped ? 1 : 0;
    classes_seen_ = std::max(classes_seen_, tallies.classes);
}

Summary Record::finish() {
    summary_.latency_ms = latency_of(times_.empty() ? first_times_ : times_);
    std::vector<std::string> failures;
    for (const auto& [file, reason] : summary_.failures)
        failures.push_back(concat(file, " (", reason, ')'));
    if (summary_.failed == summary_.pictures) {
        fs::remove(journal_.path());
        throw Error("every ", task_.noun, " failed: ", examples(failures, 3));
    }
    if (summary_.failed > 0) {
        summary_.warnings.push_back(
            concat(counted(summary_.failed, task_.noun),
                   " failed, and the output says so: ", examples(failures, 3)));
    }
    if (capped_ > 0) {
        summary_.warnings.push_back(
            concat("on ", counted(capped_, "picture"), " the model gave as many detections as ",
                   "it can, so animals may be missing. Pass a smaller --tile"));
    }
    const fs::path target = fs::weakly_canonical(output_);
    const fs::path draft = target.string() + ".partial.draft";
    try {
        write_output(draft);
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

void Record::write_output(const fs::path& path) const {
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
        if (lines != summary_.pictures + 1)
            throw Error(journal_.path().string(), " was changed during the run");
        out << "\n]";
    };
    out << '{' << task_.members(summary_, classes_seen_);
    copy(task_.lists[0], 0);
    copy(task_.lists[1], 2);
    out << "}\n";
    out.close();
}

}  // namespace detmetrics::runtime
