// The record of a run: a journal while it lasts, and the output when it is done.
//
// The journal's first line says what is being run. Each further line is one entry, in three parts
// between tabs: its input, its tallies, and its detections. So the output is made by copying, and
// nothing is held in memory but the times.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "runtime/run/journal.hpp"
#include "runtime/run/task.hpp"

namespace detmetrics::runtime {

class Record {
public:
    /// Takes up an interrupted run, unless `restart`. Throws Error if that was a different run.
    Record(const std::filesystem::path& output, const Task& task, const Files& files, bool restart);
    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;
    /// Removes a journal that holds no entry.
    ~Record();

    [[nodiscard]] Position position() const { return position_; }

    void add(Entry entry);

    /// Writes the output and removes the journal.
    Summary finish();

private:
    void resume();
    void require_same_run(std::string_view header) const;
    void count(const Tallies& tallies);
    void write_output(const std::filesystem::path& path) const;

    std::filesystem::path output_;
    const Task& task_;
    const Files& files_;
    Journal journal_;
    Summary summary_;
    Position position_;
    std::size_t classes_seen_ = 0;
    std::size_t capped_ = 0;
    std::vector<std::array<float, 4>> times_;
    std::vector<std::array<float, 4>> first_times_;  ///< Of the first batch after each start.
};

}  // namespace detmetrics::runtime
