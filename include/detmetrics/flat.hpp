// Every figure under one flat key, for experiment trackers and for C.
#pragma once

#include <algorithm>
#include <string>

#include "detmetrics/result.hpp"

namespace detmetrics {
namespace detail {

/// Calls `visit(key, value)` with each count and figure.
template <class Visit>
void for_each_flat_figure(const Result& result, const Visit& visit) {
    const auto add = [&](const std::string& prefix, const Metrics& metrics) {
        for_each_metric(
            [&](const char* name, auto member) { visit(prefix + name, metrics.*member); });
    };
    const auto add_all = [&](const std::string& prefix, const Breakdown& figures) {
        add(prefix, figures.overall);
        for (const auto& [name, metrics] : figures.classes)
            add(concat(prefix, "class/", name, '/'), metrics);
    };
    add_all("", result);
    for (const auto& [by, levels] : result.strata) {
        for (const auto& [level, figures] : levels) add_all(concat(by, '/', level, '/'), figures);
    }
    for (std::size_t i = 0; result.coco && i < result.coco->size(); ++i) {
        std::string name = lowercase(coco_figure_names(result.data().shape()).at(i));
        std::ranges::replace(name, ' ', '_');
        visit("coco/" + name, result.coco->at(i));
    }
}

}  // namespace detail

/// "f1", "class/corvid/f1", "size/small/f1" and so on, and "coco/ap_small" under that protocol.
inline Named<Figure> flat_figures(const Result& result) {
    Named<Figure> flat;
    detail::for_each_flat_figure(
        result, [&](const std::string& key, auto value) { flat.emplace_back(key, value); });
    return flat;
}

}  // namespace detmetrics
