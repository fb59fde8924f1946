// Evaluators and results as bytes, to send between processes or to keep. The bytes carry a
// version, and are to be trusted as a pickle is.
#pragma once

#include <string>
#include <string_view>

#include "detmetrics/detail/collection.hpp"
#include "detmetrics/result.hpp"

namespace detmetrics::io {

std::string pack(const detail::Collection& collection);

/// Adds the images of any number of packed collections, laid end to end.
void merge_packed(detail::Collection& collection, std::string_view bytes,
                  detail::Repeats repeats = detail::Repeats::identical);

std::string pack(const Result& result);

/// A result is packed as its prepared objects and settings, so this scores them again.
Result unpack_result(std::string_view bytes);

}  // namespace detmetrics::io
