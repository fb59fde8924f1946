// Every figure under one flat key, for experiment trackers and for C.
#pragma once

#include <optional>
#include <string>

#include "detmetrics/result.hpp"

namespace detmetrics {

/// "f1", "class/corvid/f1", "size/small/f1" and so on. Undefined figures are left out.
inline Named<double> flat_figures(const Result& result) {
    Named<double> flat;
    const auto add = [&](const std::string& prefix, const Metrics& metrics) {
        detail::for_each_metric([&](const char* name, auto member) {
            if (const std::optional value = metrics.*member)
                flat.emplace_back(prefix + name, *value);
        });
    };
    const auto add_all = [&](const std::string& prefix, const Breakdown& figures) {
        add(prefix, figures.overall);
        for (const auto& [name, metrics] : figures.classes)
            add(detail::concat(prefix, "class/", name, '/'), metrics);
    };
    add_all("", result);
    for (const auto& [by, levels] : result.strata) {
        for (const auto& [level, figures] : levels)
            add_all(detail::concat(by, '/', level, '/'), figures);
    }
    return flat;
}

}  // namespace detmetrics
