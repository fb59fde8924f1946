// Tables of sounds that have a header. Their columns are found by name, in any order.
#include <algorithm>
#include <initializer_list>
#include <set>

#include "io/formats/sound/layouts.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

/// Columns by number; `not_found` where the table has none.
class SoundColumns {
    std::vector<std::string> keys_;  // Those that are taken become empty.

public:
    template <class Header>
    explicit SoundColumns(const Header& header, const ColumnNames& names = {}) {
        for (const std::string_view name : header) keys_.push_back(header_key(name));
        const auto named = [&](std::string_view kind) {
            const auto entry = names.find(kind);
            return entry == names.end() ? std::string() : header_key(entry->second);
        };
        const bool kaleidoscope = has("infile");
        const bool birdnet = has("commonname") && has("confidence");
        pictures = has("xmin") || has("x1") || has("x") || has("cx");
        format = birdnet             ? "birdnet"
                 : has("begintimes") ? "raven"
                 : has("onset")      ? "dcase"
                                     : "soundscape";
        start = kaleidoscope ? take({"offset"})
                             : take({"begintimes", "starttimes", "starts", "onset", "eventonset",
                                     "starttime", "timestart", "start"});
        end = take({"endtimes", "ends", "offset", "eventoffset", "endtime", "timeend", "end"});
        length = take({"duration", "deltatimes"});
        file_offset = take({"fileoffsets"});
        folder = kaleidoscope ? take({"folder"}) : not_found;
        recording = take({named("image"), "beginpath", "beginfile", "filename", "file", "infile",
                          "audiofile", "filepath", "recording"});
        label = take({named("label"), "speciesebirdcode", "species", "annotation", "speciescode",
                      "commonname", "eventlabel", "label", "class", "scientificname"});
        score = take({named("score"), "confidence", "score"});
        low = take({"lowfreqhz", "freqlowhz", "lowfreq"});
        high = take({"highfreqhz", "freqhighhz", "highfreq"});
        if (birdnet) low = high = not_found;  // They are only the band that it analysed.
        selection = take({"selection"});
        take({"view"});
        for (std::size_t column = 0; column < keys_.size(); ++column) {
            if (!keys_[column].empty()) others.push_back(column);
        }
    }

    [[nodiscard]] bool complete() const {
        return !pictures && start != not_found && (end != not_found || length != not_found);
    }

    std::string_view format;
    bool pictures = false;
    std::size_t start, end, length, file_offset, folder, recording, label, score, low, high,
        selection;
    std::vector<std::size_t> others;

private:
    [[nodiscard]] bool has(std::string_view key) const {
        return std::ranges::find(keys_, key) != keys_.end();
    }

    std::size_t take(std::initializer_list<std::string_view> keys) {
        for (const std::string_view key : keys) {
            const auto found = std::ranges::find(keys_, key);
            if (key.empty() || found == keys_.end()) continue;
            found->clear();
            return static_cast<std::size_t>(found - keys_.begin());
        }
        return not_found;
    }
};

class SoundTable {
public:
    SoundTable(const std::string& path, SoundCollector& sounds)
        : sounds_(sounds),
          table_(path, read_text(path),
                 [](const Table::Row& row) { return SoundColumns(row).complete(); }),
          columns_(table_.header(), sounds.options().columns) {
        if (!columns_.complete()) {
            throw Error(
                path, ": expected columns for the start and the end of each sound, such as ",
                "'Begin Time (s)' and 'End Time (s)', but found ", examples(table_.header(), 8));
        }
    }

    void read() {
        if (columns_.recording == not_found)
            located([&] { return table_.source(); }, [&] { sounds_.recording(); });
        if (columns_.label == not_found) {
            sounds_.note(concat("no column of labels was found, so the class is '", unnamed_class,
                                "' (name one with --column label=HEADER)"));
        } else if (columns_.format == "birdnet") {
            sounds_.note(concat("classes are from '", table_.header()[columns_.label], "'"));
        }
        while (table_.next()) located([&] { return table_.place(); }, [&] { add_row(); });
    }

private:
    [[nodiscard]] std::string_view cell(std::size_t column) const {
        return column == not_found ? std::string_view() : table_.row()[column];
    }

    [[nodiscard]] TimeSpan time() const {
        const double start = table_.number(columns_.start);
        const double end = columns_.end == not_found ? start + table_.number(columns_.length)
                                                     : table_.number(columns_.end);
        if (columns_.recording == not_found || cell(columns_.file_offset).empty())
            return {start, end};
        const double offset = table_.number(columns_.file_offset);
        return {offset, offset == start ? end : offset + (end - start)};
    }

    /// Raven's times run on from one file of a sequence to the next.
    void require_offsets(const std::string& recording) {
        if (columns_.format != "raven" || columns_.file_offset != not_found ||
            !header_key(table_.header()[columns_.recording]).starts_with("begin"))
            return;
        if (first_recording_.empty()) first_recording_ = recording;
        if (recording == first_recording_) return;
        throw Error(
            "the table covers several recordings, so it needs the column 'File Offset (s)'. ",
            "Add that measurement in Raven");
    }

    void add_row() {
        if (table_.is_total(columns_.recording)) return;
        std::string recording(cell(columns_.recording));
        if (columns_.recording != not_found) {
            if (recording.empty()) throw Error("the recording has no name");
            require_offsets(recording);
        }
        if (!cell(columns_.folder).empty())
            recording = concat(cell(columns_.folder), '/', recording);
        if (cell(columns_.start).empty() && cell(columns_.end).empty() &&
            cell(columns_.label).empty()) {
            sounds_.recording(recording);
            return;
        }
        // Raven writes a selection once for each view of it.
        if (columns_.format == "raven" && !cell(columns_.selection).empty() &&
            !selections_
                 .insert(
                     concat(cell(columns_.selection), '\t', cell(columns_.start), '\t', recording))
                 .second)
            return;
        SoundMark sound{.recording = recording, .time = time()};
        if (!cell(columns_.low).empty() && !cell(columns_.high).empty()) {
            sound.low_hz = table_.number(columns_.low);
            sound.high_hz = table_.number(columns_.high);
        }
        if (columns_.label != not_found) sound.label = cell(columns_.label);
        if (!cell(columns_.score).empty() && (detected() || to_number(cell(columns_.score))))
            sound.score = table_.number(columns_.score);
        for (const std::size_t column : columns_.others) {
            if (!detected()) sound.attributes.emplace_back(table_.header()[column], cell(column));
        }
        sounds_.add(sound);
    }

    [[nodiscard]] bool detected() const { return sounds_.options().side == Side::detections; }

    SoundCollector& sounds_;
    Table table_;
    SoundColumns columns_;
    std::set<std::string> selections_;
    std::string first_recording_;
};

}  // namespace

std::string_view sound_table_format(std::string_view start) {
    // A title and notes may stand above the header.
    for (int lines = 0; lines < 20 && !start.empty(); ++lines) {
        std::string line(start.substr(0, start.find_first_of("\r\n")));
        start = trimmed(start.substr(line.size()));
        std::erase(line, '"');
        for (const char separator : {'\t', ',', ';'}) {
            const SoundColumns columns(split(line, separator));
            if (columns.complete()) return columns.format;
        }
    }
    return {};
}

void read_sound_table(const std::string& path, SoundCollector& sounds) {
    SoundTable(path, sounds).read();
}

}  // namespace detmetrics::io
