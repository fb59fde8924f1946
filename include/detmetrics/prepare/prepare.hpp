// The steps between the join and the scoring. Each turns a dataset into another, and runs once.
#pragma once

#include <optional>
#include <string>

#include "detmetrics/options.hpp"
#include "detmetrics/prepare/presence.hpp"
#include "detmetrics/prepare/selection.hpp"
#include "detmetrics/prepare/sound.hpp"

namespace detmetrics::detail {

/// Narrows `data` to the images and classes that `options` ask for.
inline void select(Dataset& data, const Options& options) {
    for (const std::string& filter : options.where) filter_images(data, filter);
    drop_unscorable_images(data, !options.presence.empty());
    for (const std::string& name : options.ignore_classes) ignore_class(data, name);
    if (options.min_count > 0) drop_rare_classes(data, options.protocol, options.min_count);
}

/// The classes of `data` have their final names: `map` is part of joining the two sides.
/// `options.presence` is the unit in force.
inline Dataset prepare(Dataset data, const Options& options) {
    drop_unscored_sounds(data);
    select(data, options);
    if (!options.presence.empty()) {
        if (options.class_agnostic) pool_classes(data);
        reduce_to_presence(data, options);
        return data;
    }
    const std::optional<Objects> pieces = take_pieces(data, options.sound);  // With their species.
    if (options.class_agnostic) pool_classes(data);
    if (data.is_sound()) prepare_sound(data, pieces, options);
    return data;
}

}  // namespace detmetrics::detail
