#include "detmetrics/runtime/run.hpp"

#include <utility>

#include "detmetrics/text/table.hpp"
#include "io/formats/pictures/video.hpp"
#include "runtime/run/latency.hpp"
#include "runtime/run/record.hpp"

namespace detmetrics::runtime {

Summary run(Detector& detector, const Files& files, const ReadPicture& read,
            const std::filesystem::path& output, const RunOptions& options) {
    const Task task = picture_task(detector, read, options.read_video, output, options.threads);
    Files chosen = files;
    const std::size_t videos = options.read_video ? 0 : std::erase_if(chosen.names, io::is_video);
    Summary summary = record(task, chosen, task.start(chosen), output, options);
    if (videos > 0)
        summary.warnings.push_back(
            concat("left out ", counted(videos, "video"), ", as no decoder for video was given"));
    return summary;
}

Summary run(Listener& listener, const Files& files, const ReadRecording& read,
            const std::filesystem::path& output, const RunOptions& options) {
    const Task task = sound_task(listener, read);
    return record(task, files, task.start(files), output, options);
}

Summary record(const Task& task, const Files& files, const NextEntries& next,
               const std::filesystem::path& output, const RunOptions& options) {
    const auto note = [&](const std::string& fact) {
        if (options.note && !fact.empty()) options.note(fact);
    };
    Record done(output, task, files, options.restart);
    const std::size_t count = files.names.size();
    note(task.headline);
    if (const auto [file, frames] = done.position(); file + frames > 0) {
        note(concat("resuming after ", file, " of ", counted(count, "file"),
                    frames > 0 ? " and " + counted(frames, "frame") : ""));
    }
    for (bool noted = false;;) {
        if (options.progress) options.progress(done.position().file);
        if (done.position().file == count) return done.finish();
        for (Entry& entry : next(done.position())) {
            if (!entry.note.empty() && !std::exchange(noted, true)) note(entry.note);
            done.add(std::move(entry));
        }
    }
}

std::string to_text(const Summary& summary) {
    std::string counts = concat("Found ", counted(summary.detections, "detection"), " in ",
                                counted(summary.pictures, "picture"), " (", summary.tiled,
                                " tiled, ", summary.failed, " failed).\n");
    if (summary.latency_ms.empty()) return counts;
    std::vector<std::vector<std::string>> rows{{"ms a picture"}};
    for (const std::size_t percent : percentiles) rows.front().push_back(concat('p', percent));
    for (const auto& [name, value] : summary.latency_ms) {
        const std::string stage = name.substr(0, name.find('_'));
        if (rows.back().front() != stage) rows.push_back({stage});
        rows.back().push_back(figure_text(value, 2));
    }
    return concat(counts, '\n', text_table(rows));
}

}  // namespace detmetrics::runtime
