#include <exception>
#include <filesystem>

#include "bindings.hpp"
#include "detmetrics/core/error.hpp"
#include "detmetrics/report/write.hpp"
#include "detmetrics/text/table.hpp"

namespace detmetrics::python {

void bind_core(py::module_& module) {
    static const py::handle error_type =
        py::exception<Error>(module, "Error", PyExc_ValueError).release();
    error_type.attr("__doc__") =
        "Bad input. The message names the file, the record and the way out.";
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const Interrupted&) {
            return;  // What the signal handler raised is still set.
        } catch (const Error& error) {
            py::set_error(error_type, to_str(error.what()));
        } catch (const std::filesystem::filesystem_error& error) {
            py::set_error(error_type,
                          to_str(concat(error.path1().string(), ": ", error.code().message())));
        }
    });

    module.def(
        "unknown",
        [](std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
            return error_type(to_str(unknown(kind, name, known).what()));
        },
        "kind"_a, "name"_a, "known"_a);
    module.def(
        "printable", [](std::string_view text) { return to_str(printable(text)); }, "text"_a);
    module.def("write_file", &report::write_file, "path"_a, "text"_a, WithoutGil());
}

}  // namespace detmetrics::python
