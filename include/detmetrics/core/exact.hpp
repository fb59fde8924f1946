// Arithmetic whose result depends on neither compiler flags nor the order of the terms.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

namespace detmetrics::detail {

/// a * b, rounded before anything is added to it. A fused multiply-add would flip matches that sit
/// exactly on a threshold, and a header cannot choose its user's -ffp-contract.
template <class Real>
Real product(Real a, Real b) {
    const volatile Real rounded = a * b;
    return rounded;
}

/// a / b, or nothing if b is 0.
template <class A, class B>
std::optional<double> ratio(A a, B b) {
    if (b == 0) return std::nullopt;
    return static_cast<double>(a) / static_cast<double>(b);
}

/// A sum that is the same in any order. Each term is cut into 24-bit digits, and digits of one
/// place add without rounding. Parts of a term below 2^-72 are dropped.
class ExactSum {
public:
    void add(double term) {
        for (double& place : places_) {
            const double digit = std::trunc(term);
            place += digit;
            term = (term - digit) * base;
        }
    }

    /// Adds all the terms of `other`, `times` times.
    void add(const ExactSum& other, std::int64_t times = 1) {
        for (std::size_t i = 0; i < places_.size(); ++i) {
            places_[i] += other.places_[i] * static_cast<double>(times);
        }
    }

    [[nodiscard]] double value() const {
        return ((places_[3] / base + places_[2]) / base + places_[1]) / base + places_[0];
    }

private:
    static constexpr double base = 0x1p24;
    std::array<double, 4> places_{};
};

/// The mean of the terms that are defined.
class Mean {
public:
    void add(std::optional<double> term) {
        if (!term) return;
        sum_.add(*term);
        ++count_;
    }
    [[nodiscard]] std::int64_t count() const { return count_; }
    [[nodiscard]] std::optional<double> value() const { return ratio(sum_.value(), count_); }

private:
    ExactSum sum_;
    std::int64_t count_ = 0;
};

}  // namespace detmetrics::detail
