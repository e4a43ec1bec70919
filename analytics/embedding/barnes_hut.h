// t-SNE's repulsion in n log n steps (van der Maaten, 2014): distant points act together, from
// their centre.
//
// The tree is walked for a group of nearby points at once, and what each group met is kept. Until
// the points have moved some way, an iteration only moves the centres and runs down those lists.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analytics/embedding/forces.h"

namespace hearth::analytics {

class BarnesHut {
 public:
  // For the first `count` points of each layout. At least one.
  explicit BarnesHut(size_t count);

  // Sets each point's sum of q^2 (own place - other's place) over all other points, where q is
  // 1 / (1 + distance^2). Returns the sum of q over all ordered pairs.
  float Repel(const Layout& layout, Layout& repulsion);

 private:
  // A point, where it was at the last plan.
  struct Placed {
    float x, y;
    uint32_t point;
  };

  // A range of `placed_`. Its first half, if it is more than a group, is the next cell.
  struct Cell {
    uint32_t begin, end;
    // The first cell that is not a part of this one.
    uint32_t after;
    float left, right, bottom, top;

    bool IsGroup() const { return end - begin <= kGroupSize; }
  };

  // Decides which points act together.
  void Plan(const Layout& layout);
  bool HasMovedSincePlan() const;
  void Split(uint32_t begin, uint32_t end);
  void PlaceBodies(const Layout& layout);
  void ListBodiesFor(const Cell& group);

  std::vector<Placed> placed_;
  std::vector<Cell> cells_;
  // The points in the order of `placed_`, then the cells.
  std::vector<Body> bodies_;
  GroupLists<uint32_t> lists_;
  // In the order of `placed_`.
  Layout places_;
  Layout forces_;
};

}  // namespace hearth::analytics
