// Sparse linear assignment by shortest augmenting paths (Jonker and Volgenant, 1987): gives every
// row a column of its own at the least total cost. Precondition: some assignment covers every row.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "detmetrics/core/index.hpp"
#include "detmetrics/core/interrupt.hpp"

namespace detmetrics::detail {

struct Edge {
    double cost = 0;
    Index column = 0;
};

class CheapestAssignment {
public:
    /// Solves the problem. Rows without edges are passed over.
    CheapestAssignment(const Groups<Edge>& rows, Index columns)
        : rows_(rows), columns_(columns), chosen_(rows.size()) {
        for (Index row = 0; row < rows.size(); ++row) {
            check_interrupt(row);
            if (!rows[row].empty()) add(row);
        }
    }

    /// The column that `row` got, or `none`.
    [[nodiscard]] Index column_of(Index row) const {
        return chosen_[row] == nullptr ? none : chosen_[row]->column;
    }

private:
    struct Column {
        double price = 0;  ///< Costs plus prices make each row's chosen edge its cheapest.
        double distance = 0;
        const Edge* via = nullptr;
        Index via_row = 0;
        Index owner = none;
        Index reached_by = none;
        Index settled_by = none;
    };

    /// Dijkstra's search from a new row to the nearest free column.
    void add(Index start) {
        heap_.clear();
        settled_.clear();
        nearest_free_ = {HUGE_VAL, none};
        relax(start, start, 0);
        while (!heap_.empty() && heap_.front().first < nearest_free_.first) {
            std::ranges::pop_heap(heap_, std::greater{});
            Column& column = columns_[heap_.back().second];
            heap_.pop_back();
            if (std::exchange(column.settled_by, start) == start) continue;
            settled_.push_back(&column);
            relax(start, column.owner,
                  column.distance - chosen_[column.owner]->cost - column.price);
        }
        for (Column* column : settled_) column->price += nearest_free_.first - column->distance;
        for (Index at = nearest_free_.second; at != none;) {
            Column& column = columns_[at];
            column.owner = column.via_row;
            at = column_of(column.owner);
            chosen_[column.owner] = column.via;
        }
    }

    void relax(Index start, Index row, double so_far) {
        for (const Edge& edge : rows_[row]) {
            Column& column = columns_[edge.column];
            const double distance = so_far + edge.cost + column.price;
            if (distance >= nearest_free_.first || column.settled_by == start) continue;
            if (column.reached_by == start && distance >= column.distance) continue;
            column.reached_by = start;
            column.distance = distance;
            column.via = &edge;
            column.via_row = row;
            if (column.owner == none) {
                nearest_free_ = {distance, edge.column};
            } else {
                heap_.emplace_back(distance, edge.column);
                std::ranges::push_heap(heap_, std::greater{});
            }
        }
    }

    const Groups<Edge>& rows_;
    std::vector<Column> columns_;
    std::vector<const Edge*> chosen_;
    std::vector<std::pair<double, Index>> heap_;
    std::vector<Column*> settled_;
    std::pair<double, Index> nearest_free_;
};

}  // namespace detmetrics::detail
