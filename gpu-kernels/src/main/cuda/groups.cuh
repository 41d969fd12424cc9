// Keeps the first rows of each group in an order, as Java's GroupCut does. Flags are indexed by
// row, and their running sums, which rows.cuh makes between these steps, by place in the order.
#pragma once

#include "fields.cuh"

// Flags the rows that differ from the one before in their group, or in that or their peer keys.
struct MarkGroupStarts : RowTiling {
  struct Args {
    Fields group;
    Fields peers;  // if there are none, no two rows are peers
    const u32* order;
    slot32 rows;
    u32* starts_group;
    u32* starts_peers;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 place = grid_index();
    if (place >= a.rows) return;
    const u32 row = a.order[place];
    const auto differs = [&](Fields fields) {
      return compare_rows<1>(fields, row, fields.list, a.order[place - 1]).sign != 0;
    };
    const bool is_first = place == 0 || differs(a.group);
    a.starts_group[row] = is_first;
    a.starts_peers[row] = is_first || a.peers.count == 0 || differs(a.peers);
  }
};

struct MarkFirstRanks : RowTiling {
  struct Args {
    const u32* order;
    slot32 rows;
    const u32* groups;  // how many have started so far
    const u32* peer_sets;
    slot32 is_dense;
    slot32 last_rank;
    u32* is_wanted;
  };
  using Shared = NoShared;

  // The first place that has the same sum.
  static SORTIE_DEVICE u32 start_of_equals(const u32* sums, u32 place) {
    return place + 1 - first_failing_near(1, place + 1, [&](u32 back) {
             return sums[place - back] == sums[place];
           });
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 place = grid_index();
    if (place >= a.rows) return;
    const u32 first = start_of_equals(a.groups, place);
    const u32 before = a.is_dense ? a.peer_sets[place] - a.peer_sets[first]
                                  : start_of_equals(a.peer_sets, place) - first;
    a.is_wanted[a.order[place]] = before < a.last_rank;
  }
};

struct ListFirstRanks : RowTiling {
  struct Args {
    const u32* order;
    slot32 rows;
    const u32* is_wanted;
    const u32* wanted_so_far;
    u32* out;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 place = grid_index();
    if (place >= a.rows) return;
    const u32 row = a.order[place];
    if (a.is_wanted[row]) a.out[a.wanted_so_far[place] - 1] = row;
  }
};
