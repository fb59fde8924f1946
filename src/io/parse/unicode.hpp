// One spelling for text that Unicode lets people write in several ways.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "internal.hpp"

namespace detmetrics::io {

enum class UnicodeForm : std::uint8_t {
    composed,  ///< NFC: it looks the same, and each accented letter is one character.
    caseless,  ///< NFKC, case folded: a key to compare by, in which a no-break space is a space.
};

/// Bytes that are not UTF-8, as a file's name may be, stay as they are.
std::string in_form(UnicodeForm form, std::string_view text);

/// What converts valid UTF-8 beyond ASCII: utf8proc or, in a wheel, Python. That takes the GIL, so
/// convert each distinct name, not each row.
extern std::string (*unicode_library)(UnicodeForm form, std::string_view text);

}  // namespace detmetrics::io
