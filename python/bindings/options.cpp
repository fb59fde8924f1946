#include "detmetrics/options.hpp"

#include <pybind11/functional.h>

#include "bindings.hpp"
#include "detmetrics/io/inputs.hpp"

namespace detmetrics::python {
namespace {

/// How an option's value is given: "flag", "number", "numbers" and so on.
template <class T>
std::string kind_of() {
    if constexpr (Optional<T>) return kind_of<typename T::value_type>();
    if constexpr (List<T>) return kind_of<typename T::value_type>() + 's';
    if constexpr (requires { typename T::mapped_type; })
        return kind_of<typename T::mapped_type>() + " by name";
    if (std::same_as<T, bool>) return "flag";
    if (std::is_arithmetic_v<T>) return std::integral<T> ? "integer" : "number";
    if (std::same_as<T, std::filesystem::path>) return "path";
    if (std::same_as<T, io::Source>) return "table";
    if (std::same_as<T, SizeEdges>) return "numbers";
    return std::same_as<T, ScoreRule> ? "number or text" : "text";
}

template <class T>
std::vector<std::string> choices_of(const Option& option) {
    if constexpr (Optional<T>) return choices_of<typename T::value_type>(option);
    if constexpr (std::is_enum_v<T>) return {names_of<T>.begin(), names_of<T>.end()};
    if (std::same_as<T, Protocol>) return {protocols::names.begin(), protocols::names.end()};
    return option.value.find('|') != not_found && std::same_as<T, std::string>
               ? split(option.value, '|')
               : Words();
}

/// Adds the struct's rows to `table`, and binds the way to set and get its options by name.
template <class Struct>
py::class_<Struct> bind_table(py::module_& module, const char* name, py::list& table) {
    const Struct unset;
    for_each_option(unset, [&]<class T>(const T& /*value*/, const Option& option) {
        std::string flag(option.flag.empty() ? option.name : option.flag);
        std::ranges::replace(flag, '_', '-');
        table.append(py::dict(
            "name"_a = option.name, "flag"_a = "--" + flag, "group"_a = option.group,
            "value"_a = option.value, "help"_a = option.help, "kind"_a = kind_of<T>(),
            "choices"_a = choices_of<T>(option), "scoring"_a = std::same_as<Struct, Options>,
            "sound"_a = option.is(Option::of_sound)));
    });
    const auto get = [](const Struct& self, std::string_view wanted) {
        py::object found;
        for_each_option(self, [&]<class T>(const T& value, const Option& option) {
            if (option.name != wanted) return;
            if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::optional<double>> ||
                          List<T> || requires { typename T::mapped_type; }) {
                found = py::cast(value);
            } else {
                const std::string text = option_text(value);
                found = Optional<T> && text == "off" ? py::object(py::none()) : to_str(text);
            }
        });
        if (!found) throw py::attribute_error(std::string(wanted));
        return found;
    };
    return py::class_<Struct>(module, name)
        .def(py::init())
        .def("set", &set_option<Struct>, "name"_a, "words"_a)
        .def("__getattr__", get, "name"_a);
}

}  // namespace

void bind_options(py::module_& module) {
    py::class_<io::Source>(module, "Source")
        .def(py::init<std::filesystem::path, std::string>(), "path"_a, "csv"_a = "");
    py::list table;
    bind_table<Options>(module, "Options", table)
        .def("validate", [](const Options& self) { rules_of(self); })
        .def("require_applicable", &require_applicable, "sound"_a);
    bind_table<io::InputOptions>(module, "InputOptions", table)
        .def_readwrite("conditions", &io::InputOptions::conditions)
        .def_readwrite("fetch", &io::InputOptions::fetch);
    module.attr("OPTIONS") = table;
}

}  // namespace detmetrics::python
