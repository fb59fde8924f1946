// What other sources add to the images of a label file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "detmetrics/io/inputs.hpp"
#include "internal.hpp"

namespace detmetrics::io {

/// Gives images the size of their pictures, and adds the other pictures as empty frames unless the
/// format lists its images. Returns when each picture was taken, as its EXIF has it.
OptionalColumn<std::string> add_pictures(Annotations& side, const std::filesystem::path& folder,
                                         unsigned threads);

/// Gives images the values of their row in `inputs.conditions`. Throws Error if none has a row, and
/// one is `required`.
void add_conditions(Annotations& side, const InputOptions& inputs, bool required = true);

/// Applies `--uem` and `--duration`.
void add_scored_time(Annotations& truth, const InputOptions& inputs);

/// Adds the conditions `date` and `hour`: from another condition, the image's name, or `taken`.
void add_date_and_hour(Annotations& side, const OptionalColumn<std::string>& taken,
                       std::string_view date_order);

/// Adds the condition `sequence`: pictures from one camera that are at most `gap` seconds apart.
void add_sequences(Annotations& side, const OptionalColumn<std::string>& taken, double gap);

/// All of these, as `inputs` ask.
void add_image_facts(Annotations& side, const InputOptions& inputs, unsigned threads);

}  // namespace detmetrics::io
