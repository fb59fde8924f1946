// What came of a call to the caller's decoder.
#pragma once

#include <optional>
#include <string>

#include "detmetrics/core/index.hpp"
#include "detmetrics/runtime/picture.hpp"
#include "runtime/run/stopwatch.hpp"

namespace detmetrics::runtime {

/// A picture, a frame of a video, or a window of a mosaic.
struct Decoded {
    std::string file{};
    std::optional<Index> frame{};
    Picture picture{};
    std::string failure{};
    double ms = 0;
};

/// Times `read`, and keeps its Error as the reason for a failure.
template <class Read>
Decoded decoded_by(Decoded decoded, const Read& read) {
    Stopwatch watch;
    try {
        read(decoded);
    } catch (const Error& error) {
        decoded.failure = *error.what() == '\0' ? "unreadable" : error.what();
    }
    decoded.ms = watch.lap();
    return decoded;
}

}  // namespace detmetrics::runtime
