// Python's Unicode library stands in for utf8proc, which no wheel carries.
#include "io/parse/unicode.hpp"

#include "bindings.hpp"

namespace detmetrics::python {
namespace {

std::string by_unicodedata(io::UnicodeForm form, std::string_view text) {
    const py::gil_scoped_acquire held;
    const py::object normalize = py::module_::import("unicodedata").attr("normalize");
    if (form == io::UnicodeForm::composed) return normalize("NFC", text).cast<std::string>();
    return normalize("NFKC", normalize("NFKD", text).attr("casefold")()).cast<std::string>();
}

[[gnu::constructor]] void supply_unicode_library() {
    if (io::unicode_library == nullptr) io::unicode_library = by_unicodedata;
}

}  // namespace
}  // namespace detmetrics::python
