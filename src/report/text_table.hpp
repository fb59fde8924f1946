// Aligned columns for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/metrics/metrics.hpp"
#include "internal.hpp"

namespace detmetrics::report {

/// `text` with its control characters made visible, so that a name cannot drive the terminal.
std::string printable(std::string_view text);

/// What was read, as one line. Empty if there are no notes.
std::string notes_line(const std::vector<std::string>& notes);

/// A figure to `digits` decimals, or "-" if it is undefined.
std::string figure_text(Figure figure, int digits = 3);

/// The rows under a rule below the first. The first `left` columns align left and the rest right.
std::string text_table(std::vector<std::vector<std::string>> rows, std::size_t left = 1);

}  // namespace detmetrics::report
