// One error in place of thousands, where the compiler is too old or is not in C++20 mode.
#pragma once

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202002L
#error "detmetrics needs C++20 (-std=c++20). From C, C++17 or CUDA, use <detmetrics/detmetrics.h>"
#elif defined(__clang__) ? __clang_major__ < 16 : defined(__GNUC__) && __GNUC__ < 11
#error \
    "detmetrics needs g++ 11, clang 16 or later. With an older one, use <detmetrics/detmetrics.h>"
#else
#define DETMETRICS_SUPPORTED
#endif
