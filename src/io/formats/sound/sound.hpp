// Labels and detections of sound. A recording takes the place of an image.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "detmetrics/io/annotations.hpp"
#include "detmetrics/io/inputs.hpp"
#include "io/parse/folder.hpp"

namespace detmetrics::io {

/// The name of the format of a file or a folder, or nothing if it does not look like sound.
std::string sound_format(const Listing& listing);

Annotations read_sound(const Listing& listing, const ReadOptions& options);

/// Applies `--shape` if it or `side` is of sound, and says whether it did.
bool apply_sound_shape(Annotations& side, ShapeKind shape);

/// Applies `--uem` and `--duration`.
void add_scored_time(Annotations& truth, const InputOptions& inputs);

/// The domain in which the two sides meet. Throws Error if only one is of sound. Two files that
/// each hold one recording are given the same name for it.
Domain join_domains(Annotations& truth, Annotations& detections);

/// Warns of the truth's recordings that a run was not given. `joined` has the truth's row for each
/// recording of the detections.
void warn_of_unheard(const Annotations& truth, Annotations& detections,
                     const std::vector<Index>& joined);

}  // namespace detmetrics::io
