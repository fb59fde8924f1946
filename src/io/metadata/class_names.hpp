// The names of classes that a format only numbers.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "detmetrics/io/annotations.hpp"
#include "internal.hpp"

namespace detmetrics::io {

class ClassNames {
public:
    /// Reads a name per line, numbered from `first`, or the `names` of a YAML file.
    explicit ClassNames(const std::filesystem::path& path, Index first = 0);

    /// Throws Error unless the class `number` has a name.
    void require(std::string_view number) const;

    /// Names the classes of `side`, and adds those that it does not use.
    void apply(Annotations& side) const;

private:
    std::string source_;
    std::vector<std::string> numbers_;
    std::map<std::string, std::string, std::less<>> names_;
};

/// Merges spellings of one class, and notices classes that are all numbers.
void tidy_classes(Annotations& side);

}  // namespace detmetrics::io
