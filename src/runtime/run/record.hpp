// The record of a run: a journal while it lasts, and a COCO file when it is done.
//
// The journal's first line says what is being run. Each further line is one picture, in three parts
// between tabs: its COCO image, its tallies, and its COCO annotations. So the COCO file is made by
// copying, and nothing is held in memory but the times.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "detmetrics/runtime/run.hpp"
#include "runtime/run/journal.hpp"

namespace detmetrics::runtime {

class Record {
public:
    /// Takes up an interrupted run, unless `restart`. Throws Error if that was a different run.
    Record(const std::filesystem::path& output, const Detector& detector, const PictureFiles& files,
           bool restart);
    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;
    /// Removes a journal that holds no picture.
    ~Record();

    /// The number of pictures that are done.
    [[nodiscard]] std::size_t size() const { return summary_.pictures; }

    /// Adds the next picture.
    void add(const Frame& frame);

    /// Writes the COCO file and removes the journal.
    Summary finish();

private:
    struct Tally;

    void resume();
    void require_same_run(std::string_view header) const;
    void count(const Tally& tally);
    void write_coco(const std::filesystem::path& path) const;

    std::filesystem::path output_;
    const Detector& detector_;
    const PictureFiles& files_;
    Journal journal_;
    Summary summary_;
    std::size_t classes_seen_ = 0;
    std::size_t capped_ = 0;
    std::vector<std::string> failures_;  ///< The first few.
    std::vector<std::array<float, 4>> times_;
    std::vector<std::array<float, 4>> first_times_;  ///< Of the first batch after each start.
};

}  // namespace detmetrics::runtime
