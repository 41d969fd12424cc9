// Quick looks at the keys, from which a sort learns what work it can skip.
#pragma once

#include "common.cuh"

// Raises a flag if any key is smaller than the one before it, and stops soon after.
struct FindDescent : StreamingTiling {
  struct Args {
    Keys keys;
    slot32 rows;
    u32* found;  // zeroed
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    with_width(a.keys.width, [&](auto zero) {
      using T = decltype(zero);
      for (u32 tile = block_index() * kTile; tile < a.rows; tile += block_count() * kTile) {
        T keys[kItems];
        T next[kItems];
        load_strided(a.keys.as<T>(), tile + thread_index(), kThreads, a.rows - 1, zero, keys);
        load_strided(a.keys.as<T>() + 1, tile + thread_index(), kThreads, a.rows - 1, zero, next);
        bool descends = false;
        SORTIE_UNROLL
        for (u32 j = 0; j < kItems; j++) {
          descends |= a.keys.order.of(next[j]) < a.keys.order.of(keys[j]);
        }
        if (warp_ballot(load_relaxed(a.found) != 0) != 0) return;
        if (warp_ballot(descends) != 0) {
          if (lane_index() == 0) store_relaxed(a.found, 1);
          return;
        }
      }
    });
  }
};

// Picks a row from each stretch of the keys, and counts those whose prefix was picked before.
struct SamplePrefixes : RowTiling {
  struct Args {
    Keys keys;
    slot32 shift;
    slot32 stretches;
    slot32 stretch_rows;
    u32* seen;  // a zeroed hash table, in which a prefix may push out another
    slot32 table_bits;
    u32* repeats;  // zeroed
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 stretch = grid_index();
    bool repeats = false;
    if (stretch < a.stretches) {
      const u32 row = stretch * a.stretch_rows + scramble(stretch) % a.stretch_rows;
      const u32 prefix = u32(a.keys.ordered(row) >> a.shift);
      repeats = atomic_exchange(&a.seen[scramble(prefix) >> (32 - a.table_bits)], prefix) == prefix;
    }
    const u32 count = count_ones(warp_ballot(repeats));
    if (lane_index() == 0 && count != 0) atomic_add(a.repeats, count);
  }
};
