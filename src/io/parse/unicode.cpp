#include "io/parse/unicode.hpp"

#include <algorithm>

#include "io/parse/files.hpp"

#ifdef DETMETRICS_UTF8PROC
#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <new>
#endif

namespace detmetrics::io {

#ifdef DETMETRICS_UTF8PROC
namespace {

std::string by_utf8proc(UnicodeForm form, std::string_view text) {
    const int folding = form == UnicodeForm::caseless ? UTF8PROC_COMPAT | UTF8PROC_CASEFOLD : 0;
    utf8proc_uint8_t* bytes = nullptr;
    const auto size = utf8proc_map(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
        static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | folding));
    const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
    if (size < 0) throw std::bad_alloc();
    return {bytes, bytes + size};
}

}  // namespace

std::string (*unicode_library)(UnicodeForm, std::string_view) = by_utf8proc;
#else
std::string (*unicode_library)(UnicodeForm, std::string_view) = nullptr;
#endif

std::string in_form(UnicodeForm form, std::string_view text) {
    const bool ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
    if (!ascii && unicode_library != nullptr && is_utf8(text)) return unicode_library(form, text);
    return form == UnicodeForm::caseless ? lowercase(text) : std::string(text);
}

}  // namespace detmetrics::io
