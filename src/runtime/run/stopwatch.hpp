// Wall-clock time between moments.
#pragma once

#include <chrono>
#include <utility>

#include "internal.hpp"

namespace detmetrics::runtime {

class Stopwatch {
public:
    /// The milliseconds since the last lap, or since the watch was made.
    double lap() {
        const Clock::time_point now = Clock::now();
        return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point last_ = Clock::now();
};

}  // namespace detmetrics::runtime
