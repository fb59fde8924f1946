// COCO's run-length code. Pixels are numbered down each column in turn, and runs of background
// and of object alternate, background first. From the fourth on, a run is stored as its difference
// from the one two before it, in signed 5-bit digits, lowest first, each a character from '0' up.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "detmetrics/core/error.hpp"

namespace detmetrics {

/// The pixels from `begin` up to, but not including, `end`.
struct PixelRun {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    auto operator<=>(const PixelRun&) const = default;
};

namespace detail {

namespace run_length {

inline constexpr unsigned digit_bits = 5;
inline constexpr unsigned sign = 0x10;
inline constexpr unsigned more = 0x20;

/// Walks through a code without unpacking it, so a mask costs about a byte for each run.
class Reader {
public:
    explicit Reader(std::string_view code) : at_(code.data()), end_(code.data() + code.size()) {}

    [[nodiscard]] bool done() const { return at_ == end_; }

    /// The length of the next run. There must be one. Throws Error if the code is broken.
    std::int64_t length() {
        const std::int64_t length = difference() + (count_++ > 2 ? before_ : 0);
        before_ = std::exchange(last_, length);
        return length;
    }

    /// Reads the next two lengths if each differs by one digit, as nearly all do.
    bool short_pair(std::int64_t& gap, std::int64_t& length) {
        if (end_ - at_ < 2 || count_ < 3) return false;
        const auto first = static_cast<unsigned>(at_[0] - '0');
        const auto second = static_cast<unsigned>(at_[1] - '0');
        if ((first | second) >= more) return false;
        at_ += 2;
        gap = before_ += std::int64_t{first ^ sign} - sign;
        length = last_ += std::int64_t{second ^ sign} - sign;
        return true;
    }

    /// Moves `run` on to the next run of object pixels. Returns false if there is none.
    bool advance(PixelRun& run) {
        if (std::int64_t gap = 0, pixels = 0; short_pair(gap, pixels)) [[likely]] {
            run = {run.end + gap, run.end + gap + pixels};
            return true;
        }
        if (done()) return false;
        run.begin = run.end + length();
        if (done()) return false;
        run.end = run.begin + length();
        return true;
    }

private:
    std::int64_t difference() {
        std::uint64_t bits = 0;
        unsigned shift = 0;
        unsigned digit = more;
        while ((digit & more) != 0) {
            if (done() || shift > 35) refuse();
            digit = static_cast<unsigned>(*at_++ - '0');
            if (digit >= 2 * more) refuse();
            bits |= std::uint64_t{digit & (more - 1)} << shift;
            shift += digit_bits;
        }
        return static_cast<std::int64_t>(bits << (64 - shift)) >> (64 - shift);
    }

    [[noreturn, gnu::cold, gnu::noinline]] static void refuse() {
        throw Error("'counts' is not a run-length code");
    }

    const char* at_;
    const char* end_;
    std::int64_t count_ = 0;
    std::int64_t before_ = 0;
    std::int64_t last_ = 0;
};

class Writer {
public:
    void add(std::int64_t length) {
        std::int64_t rest = length - (count_++ > 2 ? before_ : 0);
        before_ = std::exchange(last_, length);
        for (bool last = false; !last;) {
            const auto digit = static_cast<unsigned>(rest) & (more - 1);
            rest >>= digit_bits;
            last = rest == ((digit & sign) == 0 ? 0 : -1);
            code_ += static_cast<char>('0' + (last ? digit : digit | more));
        }
    }

    [[nodiscard]] std::string code() && { return std::move(code_); }

private:
    std::string code_;
    std::int64_t count_ = 0;
    std::int64_t before_ = 0;
    std::int64_t last_ = 0;
};

}  // namespace run_length

}  // namespace detail

}  // namespace detmetrics
