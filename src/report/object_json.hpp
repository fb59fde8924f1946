// One truth or detection, as the reports that point at objects list it.
#pragma once

#include "detmetrics/core/tables.hpp"
#include "report/json.hpp"

namespace detmetrics::report {

inline Json object_json(const Dataset& data, const Objects& objects, Index row) {
    const Box& box = objects.box[row];
    Json json{{"class", data.classes[objects.label[row]]},
              {"box", {box.x, box.y, box.width, box.height}}};
    if (objects.scored()) json["score"] = objects.score[row];
    return json;
}

}  // namespace detmetrics::report
