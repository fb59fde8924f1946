// Sounds in lines without a header: Audacity's labels, the older forms of DCASE, and RTTM.
#include <algorithm>
#include <utility>

#include "io/formats/sound/layouts.hpp"
#include "io/parse/files.hpp"
#include "io/parse/names.hpp"

namespace detmetrics::io {
namespace {

void cut_into_cells(std::string_view line, bool any_space, Table::Row& cells) {
    cells.clear();
    const auto parts = [any_space](char c) { return c == '\t' || (any_space && c == ' '); };
    for (auto at = line.begin();; ++at) {
        const auto begin = at;
        at = std::find_if(at, line.end(), parts);
        if (!any_space || at != begin) cells.push_back(trimmed({begin, at}));
        if (at == line.end()) return;
    }
}

bool spells_time(std::string_view cell) {
    return cell.find_first_of("0123456789") != not_found &&
           cell.find_first_not_of("0123456789.,-+eE") == not_found;
}

/// HawkEars writes "name;score".
std::optional<double> score_in_label(std::string_view label) {
    const std::size_t cut = label.rfind(';');
    return cut == not_found || label.find('.', cut) == not_found ? std::nullopt
                                                                 : to_number(label.substr(cut + 1));
}

/// Where the start and the end are in "[file [scene]] start end [label [score]]".
std::size_t first_time(const Table::Row& cells) {
    for (std::size_t at = 0; at <= 2 && at + 1 < cells.size(); ++at) {
        if (spells_time(cells[at]) && spells_time(cells[at + 1])) return at;
    }
    return not_found;
}

}  // namespace

void for_each_line(std::string_view text, std::string_view path, bool any_space,
                   const std::function<void(const Table::Row&)>& visit) {
    const char ending = text.find('\n') == not_found ? '\r' : '\n';
    Table::Row cells;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::size_t end = std::min(text.find(ending), text.size());
        const std::string_view line = trimmed(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
        if (line.empty() || line.front() == ';' || line.front() == '#') continue;
        cut_into_cells(line, any_space, cells);
        located([&] { return concat(path, ", line ", number); }, [&] { visit(cells); });
    }
}

std::string_view sound_rows_format(std::string_view start) {
    while (start.starts_with(';') && start.find('\n') != not_found)
        start = trimmed(start.substr(start.find('\n')));
    Table::Row cells;
    const std::string_view line = trimmed(start.substr(0, start.find_first_of("\r\n")));
    cut_into_cells(line, true, cells);
    if (cells.size() >= 8 && is_among(cells[0], {"SPEAKER", "SPKR-INFO"})) return "rttm";
    cut_into_cells(line, false, cells);
    const std::size_t at = first_time(cells);
    if (is_audio(cells[0])) return at != not_found || cells.size() == 2 ? "dcase" : "";
    if (at != 0 || cells.size() > 4) return {};
    // Rows of boxes are all numbers too, but they have four or more and start with a whole one.
    if (cells.size() > 2 && !spells_time(cells[2]))
        return cells.size() == 4 ? "birdnet" : score_in_label(cells[2]) ? "hawkears" : "audacity";
    return cells.size() < 4 && cells[0].find_first_of(".,") != not_found ? "audacity" : "";
}

void read_sound_rows(const std::string& path, SoundCollector& sounds) {
    const std::string text = read_text(path);
    if (trimmed(text).empty()) located([&] { return path; }, [&] { sounds.recording(); });
    // Audacity gives a sound's frequencies on the line after it, so each is held until the next.
    std::optional<SoundMark> held;
    const auto release = [&] {
        if (!held) return;
        const SoundMark sound = *std::exchange(held, std::nullopt);
        sound.score&& sound.recording.empty() ? sounds.add_with_both_names(sound)
                                              : sounds.add(sound);
    };
    const bool has_bands = text.find("\\\t") != not_found;
    for_each_line(text, path, false, [&](const Table::Row& cells) {
        if (cells[0] == "\\") {
            if (!held || cells.size() < 3)
                throw Error("expected a low and a high frequency, on the line after a label");
            held->low_hz = parse_number(cells[1], "low frequency");
            held->high_hz = parse_number(cells[2], "high frequency");
            return release();
        }
        release();
        const std::size_t at = first_time(cells);
        if (at == not_found) {
            if (!is_audio(cells[0]) || cells.size() > 2)
                throw Error("expected a start and an end in seconds, parted by a tab");
            sounds.recording(cells[0]);
            return;
        }
        held = {.recording = at > 0 ? cells[0] : std::string_view(),
                .time = {parse_number(cells[at], "start"), parse_number(cells[at + 1], "end")}};
        bounds(held->time);
        if (cells.size() > at + 2) held->label = cells[at + 2];
        if (cells.size() > at + 3) held->score = parse_number(cells[at + 3], "confidence");
        if (!held->score) {
            held->score = score_in_label(held->label);
            if (held->score) held->label = held->label.substr(0, held->label.rfind(';'));
        }
        if (!has_bands) release();
    });
    located([&] { return path; }, release);
}

void read_rttm(const std::string& path, SoundCollector& sounds) {
    const std::string text = read_text(path);
    if (trimmed(text).empty()) located([&] { return path; }, [&] { sounds.recording(); });
    for_each_line(text, path, true, [&](const Table::Row& cells) {
        if (cells.size() < 8) throw Error("expected at least 8 fields, but found ", cells.size());
        if (cells[0] != "SPEAKER") return;
        const double start = parse_number(cells[3], "onset");
        SoundMark sound{.recording = cells[1],
                        .time = {start, start + parse_number(cells[4], "duration")},
                        .label = cells[7]};
        if (cells.size() > 8 && cells[8] != "<NA>")
            sound.score = parse_number(cells[8], "confidence");
        sounds.add(sound);
    });
}

}  // namespace detmetrics::io
