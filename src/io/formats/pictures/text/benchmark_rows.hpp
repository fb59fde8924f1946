// The rows of DOTA, VisDrone, KITTI and MOTChallenge. Each layout is a row of one table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/formats/collector.hpp"
#include "io/formats/pictures/text/label_rows.hpp"

namespace detmetrics::io {

/// What the rules of a benchmark need to know beside the object.
struct RowContext {
    Side side = Side::truth;
    std::string_view video{};
    bool own_classes = false;  ///< A file names the classes, so they are not the benchmark's.
};

/// One row, read.
struct BenchmarkRow {
    Mark mark{};
    std::string_view image{};
    double frame = 0;
    bool switched_off = false;  ///< A truth whose flag is 0.
};

enum class FileFor : std::uint8_t { image, label, video };

struct BenchmarkLayout {
    std::string_view name;
    FileFor file_for;
    /// `-` is passed over, `flag` and `difficult` are a detection's score, and any name that
    /// `read` does not know is an attribute.
    std::string_view columns;
    std::size_t least;    ///< The columns after these may be missing.
    std::size_t telling;  ///< A file with fewer shows nothing. 0 if the user must name the format.
    bool named_classes;
    /// Gives the object its class and role. Returns false if the benchmark leaves it out.
    bool (*rule)(BenchmarkRow&, const RowContext&) = nullptr;
    int first_frame = 1;
};

/// Reads rows of one layout.
class BenchmarkParser {
public:
    explicit BenchmarkParser(const BenchmarkLayout& layout);

    [[nodiscard]] const BenchmarkLayout& layout() const { return *layout_; }
    [[nodiscard]] bool takes(Words row) const;
    /// Whether the row is of this layout and could hardly be of another.
    [[nodiscard]] bool is_shown_by(Words row) const;
    /// Returns false for an object that is left out. Throws Error if the row does not fit.
    bool read(Words words, const RowContext& context, BenchmarkRow& row) const;

private:
    enum class Cell : std::uint8_t {
        skipped,
        label,
        image,
        frame,
        track,
        x,
        y,
        width,
        height,
        score,
        flag,
        difficult,
        attribute
    };

    const BenchmarkLayout* layout_;
    std::vector<std::string> names_;
    std::vector<Cell> cells_;
};

std::span<const BenchmarkLayout> benchmark_layouts();

/// DOTA's `imagesource:` and `gsd:`.
inline bool is_benchmark_header(Words row) {
    return row.size() <= 3 && !is_numeral(row[0]) && row[0].find(':') != not_found;
}

}  // namespace detmetrics::io
