// Scores at a rank: species, genus, family. A name above that rank is too vague to be right or
// wrong.
#pragma once

#include <array>
#include <string_view>

#include "detmetrics/io/inputs.hpp"
#include "io/formats/presence/presence.hpp"

namespace detmetrics::io {

/// The columns of a table that are headed by ranks.
struct RankColumns {
    explicit RankColumns(const NamedTable& table);

    /// Of the current row.
    [[nodiscard]] Lineage lineage(const NamedTable& table) const;

    std::array<std::size_t, rank_count> columns{};
};

/// Makes the species a binomial, where it is only the epithet.
Lineage with_binomial(Lineage lineage);

/// The name at the lowest rank that has one, or nothing.
std::string_view lowest_name(const Lineage& lineage);

/// Applies the options `taxonomy` and `rank`: gives each class its name at that rank, and has the
/// matcher excuse what is vaguer.
void score_at_rank(Annotations& truth, Annotations& detections, const InputOptions& inputs);

}  // namespace detmetrics::io
