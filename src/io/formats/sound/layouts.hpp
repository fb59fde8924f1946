// The layouts in which files hold sounds, and the one way in which their readers hand them over.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/geometry/time.hpp"
#include "io/formats/collector.hpp"
#include "io/parse/table.hpp"

namespace detmetrics::io {

bool is_audio(std::string_view path);

/// A recording's path without its extension, so that a WAV file and its FLAC copy are one.
std::string recording_name(std::string_view path);

/// Whether a file has the name that BirdNET-Analyzer or HawkEars gives to the results of one
/// recording. They write one even if they heard nothing.
bool is_named_by_tool(std::string_view path);

struct SoundMark {
    std::string_view recording{};  ///< If empty, it is the one that the file is named after.
    TimeSpan time{};
    double low_hz = -1;  ///< Negative if it is not known.
    double high_hz = -1;
    std::string_view label = unnamed_class;
    std::optional<double> score{};
};

class SoundCollector {
public:
    explicit SoundCollector(const ReadOptions& options) : options_(options), collector_(options) {}

    [[nodiscard]] const ReadOptions& options() const { return options_; }
    [[nodiscard]] Annotations& annotations() { return collector_.annotations(); }

    /// Starts on the file at `path`, which its folder lists as `name`.
    void open(const std::string& path, std::string_view name);
    /// Lists a recording, which may well be silent. Throws Error if another file did so.
    Index recording(std::string_view path = {});
    [[nodiscard]] bool is_a_tools_own() const { return is_named_by_tool(files_.back()); }
    /// Returns the sound's row, or `none` if it only says that there is none.
    Index add(const SoundMark& sound);
    /// For BirdNET's label "Scientific name_Common name", in which it may also put ", ". The class
    /// is the common name, and the join may take the other, or the whole, instead.
    Index add_with_both_names(SoundMark sound);

    Annotations finish(std::string_view source) &&;

private:
    const ReadOptions& options_;
    Collector collector_;
    std::vector<std::string> files_;
    std::vector<Index> file_of_;  ///< For each recording.
    std::string own_name_;
    std::string last_path_;
    Mark mark_;
    Index last_recording_ = none;
    std::size_t banded_ = 0;
    std::size_t unlabelled_ = 0;
    std::size_t unidentified_ = 0;
};

/// Calls `visit(cells)` for each line that is neither blank nor a comment. Cells are parted by a
/// tab or, with `any_space`, by any run of white space. Errors say "`path`, line N: ...".
void for_each_line(std::string_view text, std::string_view path, bool any_space,
                   const std::function<void(const Table::Row&)>& visit);

/// Takes the start of a file that has no header, and gives the name of its format or nothing.
std::string_view sound_rows_format(std::string_view start);

/// All that have a header.
void read_sound_table(const std::string& path, SoundCollector& sounds);
/// Audacity's labels and the older forms of DCASE, which have none.
void read_sound_rows(const std::string& path, SoundCollector& sounds);
void read_rttm(const std::string& path, SoundCollector& sounds);
/// The JSON of BirdBox, and that of `detmetrics run`, which extends it.
void read_sound_json(const std::string& path, SoundCollector& sounds);

}  // namespace detmetrics::io
