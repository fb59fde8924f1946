#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "detmetrics/runtime/picture.hpp"
#include "runtime/pictures/preprocess.hpp"

namespace detmetrics::runtime {

Picture upright(const Picture& stored, int orientation) {
    if (orientation < 2 || orientation > 8) return stored;
    const bool transposed = orientation > 4;
    const bool from_right = orientation % 4 >= 2;
    const bool from_bottom = orientation % 4 == 3 || orientation % 4 == 0;
    const Size size =
        transposed ? Size{stored.height, stored.width} : Size{stored.width, stored.height};
    const auto pixels = std::make_shared<std::vector<std::uint8_t>>(3 * pixel_count(size));
    std::uint8_t* next = pixels->data();
    for (std::ptrdiff_t y = 0; y < size.height; ++y) {
        for (std::ptrdiff_t x = 0; x < size.width; ++x) {
            const std::ptrdiff_t across = from_right ? size.width - 1 - x : x;
            const std::ptrdiff_t down = from_bottom ? size.height - 1 - y : y;
            const std::ptrdiff_t at =
                transposed ? across * stored.width + down : down * stored.width + across;
            next = std::copy_n(stored.pixels + 3 * at, 3, next);
        }
    }
    return {size.width, size.height, pixels->data(), pixels};
}

}  // namespace detmetrics::runtime
