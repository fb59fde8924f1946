// The library's own compiled code uses its details without a prefix.
#pragma once

#include "detmetrics/core/error.hpp"

namespace detmetrics {
using namespace detail;
}  // namespace detmetrics
