// A frame of a video is an image named VIDEO/frameNNNNNN, with the conditions `video` and `frame`.
// VIDEO is the video's path without its extension, and frames count from 0.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/formats/collector.hpp"

namespace detmetrics::io {

bool is_video(std::string_view path);

/// The VIDEO of a path.
std::string video_name(std::string_view path);

/// From 0, where `number` counts from `first`. Throws Error if no video has such a frame.
Index frame_number(double number, int first = 0);

Frame video_frame(std::string_view video, Index number, ImageSize size = {});

/// What stands for all of a video's frames, when a model could not open it.
Frame failed_video(std::string_view video);

/// The video and the number in a frame's name, which may end in a picture's extension.
std::optional<std::pair<std::string_view, Index>> split_frame_name(std::string_view name);

/// Lets the frames of the two sides join by name. A file that lists only a video's objects has run
/// on all its frames. Unless `unlabelled_stated`, a truth of that kind has empty frames for a while
/// after its last object.
void join_videos(Annotations& truth, Annotations& detections, bool unlabelled_stated);

}  // namespace detmetrics::io
