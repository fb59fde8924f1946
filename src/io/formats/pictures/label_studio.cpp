// Label Studio's exports. JSON is a list of tasks, each with its data, annotations and predictions.
// JSON-MIN has a row for each annotation, in which the data and the regions stand side by side.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <map>
#include <optional>
#include <ranges>
#include <tuple>
#include <utility>

#include "io/formats/pictures/label_studio_regions.hpp"
#include "io/formats/pictures/readers.hpp"
#include "io/formats/pictures/regions.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

std::string percent_decoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        const bool escape = text[i] == '%' && i + 2 < text.size() &&
                            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        plain += escape ? static_cast<char>(byte) : text[i];
        if (escape) i += 2;
    }
    return plain;
}

/// The picture's own path, out of the address at which the server shows it. An upload gets eight
/// hexadecimal digits and a dash in front of its name, which only `with_prefix` keeps.
std::string picture_path(std::string_view address, bool with_prefix = false) {
    if (const auto local = address.find("?d="); local != not_found) {
        return percent_decoded(address.substr(local + 3));
    }
    address = address.substr(0, address.find('?'));
    if (address.starts_with("upload/") || address.find("/upload/") != not_found) {
        address = file_name_of(address);
        if (!with_prefix && address.find_first_not_of("0123456789abcdef") == 8 && address[8] == '-')
            address.remove_prefix(9);
    } else if (const auto scheme = address.find("://"); scheme != not_found) {
        address.remove_prefix(scheme + 3);
    }
    return percent_decoded(address);
}

/// The field that holds the picture. Its name is the project's choice.
std::pair<std::string_view, std::string> picture_field(JsonNode data) {
    std::pair<std::string_view, std::string> best;
    int best_rank = 0;
    for (const auto& [key, value] : data.members()) {
        std::string address = value.text();
        const bool served = address.starts_with("/data/") || address.find("://") != not_found;
        const int rank = (is_picture(picture_path(address)) ? 4 : 0) +
                         (key == "image" && !address.empty() ? 2 : 0) + (served ? 1 : 0);
        if (rank <= best_rank) continue;
        best_rank = rank;
        best = {key, std::move(address)};
    }
    if (best_rank == 0) throw Error("none of its data names a picture");
    return best;
}

/// Seconds since 1970, from those or from an ISO date and time.
std::optional<double> instant_of(std::string_view text) {
    if (const auto seconds = to_number(text)) return *seconds > 1e11 ? *seconds / 1000 : *seconds;
    const auto part = [&](std::size_t at, std::size_t digits) {
        return to_number<unsigned>(text.substr(std::min(at, text.size()), digits)).value_or(0);
    };
    const auto date = std::chrono::year(static_cast<int>(part(0, 4))) /
                      std::chrono::month(part(5, 2)) / std::chrono::day(part(8, 2));
    if (text.size() < 10 || text[4] != '-' || !date.ok()) return std::nullopt;
    double seconds =
        static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * 86400 +
        part(11, 2) * 3600 + part(14, 2) * 60;
    const std::size_t zone = std::min(text.find_first_of("Z+-", 10), text.size());
    if (zone > 17) seconds += to_number(trimmed(text.substr(17, zone - 17))).value_or(0);
    if (zone + 3 > text.size()) return seconds;
    const double ahead =
        part(zone + 1, 2) * 3600 + (zone + 5 <= text.size() ? part(text.size() - 2, 2) * 60 : 0);
    return seconds + (text[zone] == '-' ? ahead : -ahead);
}

/// The one that is marked as ground truth, or else the last to be changed. If a time is spelt in
/// some other way, the ids give the order in which they were made.
JsonNode most_trusted(const std::vector<JsonNode>& annotations) {
    const auto changed = [](JsonNode one) {
        return instant_of(one[one["updated_at"].given() ? "updated_at" : "created_at"].text());
    };
    const bool timed =
        std::ranges::all_of(annotations, [&](JsonNode one) { return changed(one).has_value(); });
    return std::ranges::max(annotations | std::views::reverse, {}, [&](JsonNode one) {
        return std::tuple(
            one["ground_truth"].text() == "true", timed ? *changed(one) : 0,
            to_number(one[one["annotation_id"].given() ? "annotation_id" : "id"].text()));
    });
}

struct StudioTask {
    JsonNode data;
    bool flat;  ///< It is of JSON-MIN.
    std::size_t record;
    std::vector<JsonNode> annotations{};  ///< Or predictions. Skipped ones do not count.
};

std::vector<JsonNode> annotations_of(JsonNode task, std::string_view key) {
    std::vector<JsonNode> all = task[key].items();
    if (all.empty() && key == "annotations") all = task["completions"].items();
    if (!std::ranges::all_of(all, &JsonNode::is_object))
        throw Error("'", key, "' holds only ids. Export the project with its ", key);
    std::erase_if(all, [](const JsonNode& one) {
        return one["was_cancelled"].text() == "true" || one["skipped"].text() == "true";
    });
    return all;
}

/// JSON-MIN lists a task that nobody annotated too, with these left empty.
bool is_annotated(JsonNode row) {
    bool has_marks_of_work = false;
    for (const auto& [key, value] : row.members()) {
        if (key != "annotation_id" && key != "annotator") continue;
        if (!value.text().empty() || !value.members().empty()) return true;
        has_marks_of_work = true;
    }
    return !has_marks_of_work || std::ranges::any_of(row.members(), [](const auto& member) {
        const std::vector<JsonNode> items = member.second.items();
        return !items.empty() && (items[0]["x"].given() || items[0]["points"].given());
    });
}

std::vector<StudioTask> studio_tasks(const std::vector<JsonNode>& rows, bool predictions) {
    std::vector<StudioTask> tasks;
    std::map<std::pair<std::string, std::string>, std::size_t> flat_tasks;
    const auto add = [&](JsonNode row, std::size_t record) {
        if (row["data"].is_object())
            return tasks.push_back(
                {row["data"], false, record,
                 annotations_of(row, predictions ? "predictions" : "annotations")});
        const auto [task, fresh] =
            flat_tasks.try_emplace({row["id"].text(), picture_field(row).second}, tasks.size());
        if (fresh) tasks.push_back({row, true, record});
        if (is_annotated(row)) tasks[task->second].annotations.push_back(row);
    };
    for (std::size_t i = 0; i < rows.size(); ++i)
        located([&] { return concat("task ", i + 1); }, [&] { add(rows[i], i + 1); });
    return tasks;
}

/// The predictions of two models must not be scored as one's, so the newest model's are kept.
void keep_newest_model(std::vector<StudioTask>& tasks, std::vector<std::string>& notes) {
    const auto version = [](JsonNode one) { return one["model_version"].text(); };
    std::vector<JsonNode> all;
    for (const StudioTask& task : tasks)
        all.insert(all.end(), task.annotations.begin(), task.annotations.end());
    if (all.empty()) return;
    const std::string newest = version(most_trusted(all));
    std::size_t others = 0;
    for (StudioTask& task : tasks)
        others +=
            std::erase_if(task.annotations, [&](JsonNode one) { return version(one) != newest; });
    if (others > 0)
        notes.push_back(concat("took the predictions of the newest model, '", newest, "', and not ",
                               counted(others, "other")));
}

Frame studio_frame(const StudioTask& task, bool with_prefix, StudioFacts& facts) {
    const std::optional<JsonNode> annotation =
        task.annotations.empty() ? std::nullopt : std::optional(most_trusted(task.annotations));
    const JsonNode data = task.flat ? annotation.value_or(task.data) : task.data;
    const auto [field, address] = picture_field(data);
    Frame frame{.name = picture_path(address, with_prefix),
                .state = annotation ? ImageState::complete : ImageState::unlabelled};
    std::vector<StudioResult> results;
    for (const auto& [key, value] : data.members()) {
        const bool bookkeeping =
            task.flat && is_among(key, {"annotation_id", "created_at", "updated_at", "lead_time"});
        if (key != field && !bookkeeping) frame.conditions.emplace_back(key, value.text());
        for (const JsonNode& region : value.items()) {
            if (task.flat && annotation && region.is_object())
                results.push_back({std::string(key), "", region, region});
        }
    }
    if (annotation && !task.flat) {
        for (const JsonNode& result : (*annotation)["result"].items())
            results.push_back(
                {result["from_name"].text(), result["id"].text(), result, result["value"]});
    }
    add_studio_regions(results, frame, facts);
    return frame;
}

/// Two uploads of one name differ only by their prefixes.
std::vector<Frame> studio_frames(const std::vector<StudioTask>& tasks, StudioFacts& facts) {
    std::vector<Frame> frames;
    std::map<std::string, std::size_t> uses;
    for (const StudioTask& task : tasks) {
        located([&] { return concat("task ", task.record); },
                [&] { frames.push_back(studio_frame(task, false, facts)); });
        ++uses[frames.back().name];
    }
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        if (uses[frames[i].name] > 1)
            frames[i].name = picture_path(picture_field(tasks[i].data).second, true);
    }
    return frames;
}

/// With one labelling control on each region, whichever it is gives the class.
void take_studio_classes(std::vector<Frame>& frames, const StudioFacts& facts,
                         const std::string& source, const ReadOptions& options, Doubts& doubts) {
    const auto named = options.columns.find("label");
    const auto is_named = [&](const auto& field) {
        return named != options.columns.end() &&
               header_key(field.first) == header_key(named->second);
    };
    const auto is_label = [&](const auto& field) {
        return facts.labelling.find(field.first) != none;
    };
    bool by_attribute = facts.two_controls || facts.labelling.size() == 0;
    for (const Frame& frame : frames) {
        for (const Mark& mark : frame.marks)
            by_attribute = by_attribute || std::ranges::any_of(mark.attributes, is_named);
    }
    if (by_attribute)
        return take_classes_from_attribute(frames, facts.labelling, source, options, doubts);
    for (Frame& frame : frames) {
        for (Mark& mark : frame.marks) {
            const auto label = std::ranges::find_if(mark.attributes, is_label);
            mark.label =
                label == mark.attributes.end() ? std::string(unnamed_class) : label->second;
            std::erase_if(mark.attributes, is_label);
        }
    }
}

/// Where some images have no size, all marks become shares, for the pictures to scale.
bool put_in_one_unit(std::vector<Frame>& frames) {
    const auto unsized = [](const Frame& frame) {
        return !frame.marks.empty() && !frame.size.known();
    };
    if (std::ranges::none_of(frames, unsized)) return false;
    for (Frame& frame : frames) {
        for (Mark& mark : frame.marks) {
            if (!frame.size.known()) break;
            mark.box = frame.size.in_shares(mark.box);
            for (Point& corner : mark.rings | std::views::join)
                corner = {corner.x / frame.size.width, corner.y / frame.size.height};
        }
    }
    return true;
}

}  // namespace

Annotations read_label_studio(const std::filesystem::path& path, const ReadOptions& options) {
    const std::string source = path.string();
    Collector collector(options);
    std::vector<std::string>& notes = collector.annotations().notes;
    std::vector<Frame> frames;
    StudioFacts facts;
    read_json(source, read_text(path), [&](JsonNode root) {
        const std::vector<JsonNode> rows = root.is_list() ? root.items() : std::vector{root};
        const bool predictions =
            options.side == Side::detections && std::ranges::any_of(rows, [](const JsonNode& row) {
                return row["data"].is_object() && !row["predictions"].items().empty();
            });
        std::vector<StudioTask> tasks = studio_tasks(rows, predictions);
        if (predictions) keep_newest_model(tasks, notes);
        frames = studio_frames(tasks, facts);
        const auto repeated = std::ranges::count_if(
            tasks, [](const StudioTask& task) { return task.annotations.size() > 1; });
        if (repeated == 0) return;
        notes.push_back(concat("took the ground-truth or newest annotation of ",
                               counted(static_cast<std::size_t>(repeated), "image"),
                               " with several"));
    });
    if (facts.two_labels > 0)
        notes.push_back(concat("took the first label of ", counted(facts.two_labels, "region"),
                               " with several"));
    take_studio_classes(frames, facts, source, options, collector.annotations().doubts);
    const bool in_shares = put_in_one_unit(frames);
    for (const Frame& frame : frames) {
        // A task with no prediction was not run, which is not to have found nothing.
        if (options.side == Side::truth || frame.state == ImageState::complete)
            collector.add(frame, "result", concat(source, ", ", frame.name));
    }
    Annotations result = std::move(collector).finish(source);
    result.objects.normalised = in_shares;
    result.images.complete = true;
    return result;
}

}  // namespace detmetrics::io
