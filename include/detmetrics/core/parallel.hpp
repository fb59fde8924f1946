// The one way in which work is spread over threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "detmetrics/core/index.hpp"
#include "detmetrics/core/interrupt.hpp"

namespace detmetrics::detail {

/// `threads`, or the number of cores if that is 0.
inline unsigned thread_count(unsigned threads) {
    static const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
    return threads == 0 ? cores : threads;
}

/// Calls `task(i)` for each i below `count`, starting them in order. Each thread calls its own copy
/// of `task`, so what a mutable lambda captures by value is that thread's scratch space.
/// If tasks throw, the exception of the lowest i is rethrown, as it would be on one thread.
template <class Task>
void parallel_for(std::size_t count, unsigned threads, const Task& task) {
    std::atomic<std::size_t> next = 0;
    std::mutex guard;
    std::size_t failed = count;
    std::exception_ptr failure;
    const auto work = [&, stop = StopWhen::current] {
        StopWhen::current = stop;
        std::size_t i = 0;
        try {
            Task own = task;
            // A task that has been claimed must run, because a later one may wait for it.
            for (; (i = next++) < count; check_interrupt()) own(static_cast<Index>(i));
        } catch (...) {
            next = count;
            const std::scoped_lock lock(guard);
            if (i < failed) {
                failed = i;
                failure = std::current_exception();
            }
        }
    };
    std::vector<std::future<void>> others;
    const std::size_t wanted = std::min<std::size_t>(thread_count(threads), count);
    while (others.size() + 1 < wanted) others.push_back(std::async(std::launch::async, work));
    work();
    for (const std::future<void>& other : others) {
        while (other.wait_for(StopWhen::period) == std::future_status::timeout) check_interrupt();
    }
    if (failure) std::rethrow_exception(failure);
}

/// The same for rows that are each too little work to be a task.
template <class Visit>
void parallel_rows(Index rows, unsigned threads, const Visit& visit) {
    constexpr std::size_t chunk = 256;
    parallel_for((rows + chunk - 1) / chunk, threads, [&](std::size_t number) {
        const std::size_t end = std::min<std::size_t>(rows, (number + 1) * chunk);
        for (std::size_t row = number * chunk; row < end; ++row) visit(static_cast<Index>(row));
    });
}

}  // namespace detmetrics::detail
