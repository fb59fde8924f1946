// Tables of sounds that have a header: see parse/headers.hpp for the tools that write them.
#include <algorithm>
#include <utility>

#include "io/formats/object_table.hpp"
#include "io/formats/sound/layouts.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

class SoundTable {
public:
    SoundTable(const std::string& path, SoundCollector& sounds)
        : sounds_(sounds), table_(path, sounds.options(), sounds.annotations()) {
        if (!columns_.of_sound()) {
            throw Error(
                path, ": expected columns for the start and the end of each sound, such as ",
                "'Begin Time (s)' and 'End Time (s)', but found ", examples(table_.header(), 8));
        }
        // Of detections, the other columns matter only if the join may have to look among them.
        const bool all =
            sounds.options().side == Side::truth || columns_.labels.empty() ||
            table_.score_column == not_found ||
            (columns_.band.empty() && !is_among(columns_.format, {"birdnet", "hawkears"}));
        for (const std::size_t column : columns_.others) {
            if (all || std::ranges::count(columns_.labels, column) > 0)
                extras_.emplace_back(
                    column, &sounds.annotations().objects.attributes[table_.header()[column]]);
        }
    }

    void read() {
        if (columns_.image == not_found || (table_.sample().empty() && sounds_.is_a_tools_own()))
            located([&] { return table_.source(); }, [&] { sounds_.recording(); });
        table_.for_each_row([&] { add_row(); });
    }

private:
    [[nodiscard]] TimeSpan time() const {
        const double start = table_.measure(columns_.coordinates[0]);
        double end = table_.measure(columns_.coordinates[1]);
        if (columns_.geometry == CsvColumns::Geometry::start_and_length) end += start;
        if (columns_.image == not_found || table_.cell(columns_.file_offset).empty())
            return {start, end};
        const double offset = table_.measure(columns_.file_offset);
        return {offset, offset == start ? end : offset + (end - start)};
    }

    /// Raven's times run on from one file of a sequence to the next.
    void require_offsets(std::string_view recording) {
        if (!raven_ || columns_.file_offset != not_found || recording == first_recording_ ||
            !header_key(table_.header()[columns_.image]).starts_with("begin"))
            return;
        if (std::exchange(first_recording_, recording).empty()) return;
        throw Error(
            "the table covers several recordings, so it needs the column 'File Offset (s)'. ",
            "Add that measurement in Raven");
    }

    void add_row() {
        std::string_view recording = table_.cell(columns_.image);
        if (columns_.image != not_found) {
            if (recording.empty()) throw Error("the recording has no name");
            require_offsets(recording);
        }
        std::string in_folder;
        if (!table_.cell(columns_.folder).empty())
            recording = in_folder = concat(table_.cell(columns_.folder), '/', recording);
        const std::string_view start = table_.cell(columns_.coordinates[0]);
        const std::string_view label = table_.cell(table_.label_column);
        if (means_nothing(label) && means_nothing(start) &&
            means_nothing(table_.cell(columns_.coordinates[1]))) {
            sounds_.recording(recording);
            return;
        }
        // Raven writes a selection once for each view of it.
        if (raven_ && !table_.cell(columns_.selection).empty()) {
            const Index known = selections_.size();
            if (selections_.intern(
                    concat(table_.cell(columns_.selection), '\t', start, '\t', recording)) < known)
                return;
        }
        SoundMark sound{.recording = recording, .time = time(), .score = table_.score()};
        if (!columns_.band.empty() && !table_.cell(columns_.band[0]).empty() &&
            !table_.cell(columns_.band[1]).empty()) {
            sound.low_hz = table_.measure(columns_.band[0]);
            sound.high_hz = table_.measure(columns_.band[1]);
        }
        if (table_.label_column != not_found) sound.label = label;
        const Index row = joins_names_ ? sounds_.add_with_both_names(sound) : sounds_.add(sound);
        for (const auto& [column, factor] : extras_) {
            if (row != none) factor->set(row, table_.cell(column));
        }
    }

    SoundCollector& sounds_;
    ObjectTable table_;
    const CsvColumns& columns_ = table_.columns;
    bool raven_ = columns_.format == "raven";
    bool joins_names_ = columns_.format == "birdnet" && columns_.labels.size() == 1 &&
                        header_key(table_.header()[table_.label_column]) == "speciesname";
    std::vector<std::pair<std::size_t, Factor*>> extras_;
    Dictionary selections_;
    std::string first_recording_;
};

}  // namespace

void read_sound_table(const std::string& path, SoundCollector& sounds) {
    SoundTable(path, sounds).read();
}

}  // namespace detmetrics::io
