// Plain data to bytes and back. A small value lists its parts once, in `fields(archive, value)`,
// for both directions. Tables and options go by name, so they can grow without a new version.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "detmetrics/core/tables.hpp"
#include "internal.hpp"

namespace detmetrics::io {

static_assert(std::endian::native == std::endian::little,
              "numbers are stored as they are in memory");

inline constexpr std::uint32_t packing_version = 2;

/// Values with no padding and no pointers, whose columns are copied in one piece.
template <class T>
concept Flat = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, Box> ||
               std::same_as<T, Point> || std::same_as<T, TimeSpan> || std::same_as<T, ImageSize> ||
               std::same_as<T, Step>;

class Packer {
public:
    static constexpr bool reads = false;

    static constexpr std::uint32_t version = packing_version;

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

    [[nodiscard]] std::string bytes() && { return std::move(bytes_); }

private:
    template <class T>
    void put(const T& value) {
        if constexpr (Flat<T>) {
            bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (std::ranges::range<T>) {
            put(std::uint64_t{value.size()});
            if constexpr (Flat<typename T::value_type>) {
                bytes_.append(reinterpret_cast<const char*>(value.data()),
                              value.size() * sizeof value[0]);
            } else {
                for (const auto& item : value) put(item);
            }
        } else {
            fields(*this, const_cast<T&>(value));  // Writing only looks at it.
        }
    }

    std::string bytes_;
};

class Unpacker {
public:
    static constexpr bool reads = true;

    std::uint32_t version = packing_version;

    explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

    /// Reads the kind and the version with which everything saved begins.
    void open(std::string_view kind) {
        std::string found;
        (*this)(found, version);
        if (found != kind) throw broken();
        if (version <= packing_version) return;
        throw Error("this release reads up to version ", packing_version, " of a ", kind, ", not ",
                    version, ". Upgrade detmetrics");
    }

    template <class... Values>
    void operator()(Values&... values) {
        (take(values), ...);
    }

    [[nodiscard]] std::string_view rest() const { return rest_; }

private:
    static Error broken() { return Error("the saved data are cut short, or are of another kind"); }

    void copy_to(void* place, std::size_t size) {
        if (size > rest_.size()) throw broken();
        if (size > 0) std::memcpy(place, rest_.data(), size);
        rest_.remove_prefix(size);
    }

    template <class T>
    void take(T& value) {
        if constexpr (Flat<T>) {
            copy_to(&value, sizeof value);
        } else if constexpr (requires { typename T::mapped_type; }) {
            std::vector<std::pair<typename T::key_type, typename T::mapped_type>> entries;
            take(entries);
            for (auto& entry : entries) value.insert(std::move(entry));
        } else if constexpr (std::ranges::range<T>) {
            std::uint64_t size = 0;
            take(size);
            if (size > rest_.size()) throw broken();
            value.resize(size);
            if constexpr (Flat<typename T::value_type>) {
                copy_to(value.data(), size * sizeof(typename T::value_type));
            } else {
                for (auto& item : value) take(item);
            }
        } else {
            fields(*this, value);
        }
    }

    std::string_view rest_;
};

template <class Archive, class First, class Second>
void fields(Archive& archive, std::pair<First, Second>& pair) {
    archive(pair.first, pair.second);
}

template <class Archive, class Value>
void fields(Archive& archive, std::optional<Value>& value) {
    bool given = value.has_value();
    archive(given);
    if (given) archive(Archive::reads ? value.emplace() : *value);
}

}  // namespace detmetrics::io
