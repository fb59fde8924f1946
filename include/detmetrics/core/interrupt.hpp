// Lets a host stop long work, as Python does on Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

namespace detmetrics {

struct Interrupted : std::exception {
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// While one lives, the work that its thread starts throws Interrupted once `should_stop` says so.
/// That is asked on this thread only, and no more than ten times a second.
class StopWhen {
public:
    static constexpr std::chrono::milliseconds period{100};
    static inline thread_local StopWhen* current = nullptr;

    explicit StopWhen(std::function<bool()> should_stop) : should_stop_(std::move(should_stop)) {}
    StopWhen(const StopWhen&) = delete;
    StopWhen& operator=(const StopWhen&) = delete;
    ~StopWhen() { current = outer_; }

    bool stopped() {
        if (stopped_ || std::this_thread::get_id() != owner_ || Clock::now() < asked_ + period)
            return stopped_;
        asked_ = Clock::now();
        return stopped_ = should_stop_();
    }

private:
    using Clock = std::chrono::steady_clock;

    std::function<bool()> should_stop_;
    StopWhen* outer_ = std::exchange(current, this);
    std::thread::id owner_ = std::this_thread::get_id();
    Clock::time_point asked_ = Clock::now();
    std::atomic<bool> stopped_ = false;
};

namespace detail {

/// A tight loop passes its counter, and pays for one check in 256 turns.
inline void check_interrupt(std::size_t turn = 0) {
    if (turn % 256 == 0 && StopWhen::current != nullptr && StopWhen::current->stopped())
        throw Interrupted();
}

}  // namespace detail

}  // namespace detmetrics
