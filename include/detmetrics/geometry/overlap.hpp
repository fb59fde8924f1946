// Intersection over union (IoU), for any shape that has area(s) and intersection(a, b).
// The operations are in pycocotools' order, so the result is the same to the last bit.
#pragma once

namespace detmetrics {

template <class S>
concept Intersecting = requires(const S& shape) { intersection(shape, shape); };

template <Intersecting S>
double similarity(const S& detection, const S& truth) {
    const double shared = intersection(detection, truth);
    return shared > 0 ? shared / (area(detection) + area(truth) - shared) : 0;
}

template <Intersecting S>
double share_inside(const S& detection, const S& region) {
    const double shared = intersection(detection, region);
    return shared > 0 ? shared / area(detection) : 0;
}

}  // namespace detmetrics
