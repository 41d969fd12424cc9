// Radix select: histograms narrow a range of keys down, and then the rows in it are listed in
// their input order.
#pragma once

#include "common.cuh"

struct KeyRange {
  Keys keys;
  slot32 rows;
  u64 lowest;  // ordered, and inclusive at both ends
  u64 highest;

  // Calls visit(row, ordered key, whether it is in the range) for this block's share of the rows.
  // All threads make the same number of calls.
  template <class Tuned, class Visit>
  SORTIE_DEVICE void for_my_share(Visit visit) const {
    const Range mine = share_of(rows, block_index(), block_count(), Tuned::kTile);
    with_width(keys.width, [&](auto zero) {
      using T = decltype(zero);
      for (u32 tile = mine.begin; tile < mine.end; tile += Tuned::kTile) {
        T raw[Tuned::kItems];
        load_strided(keys.as<T>(), tile + thread_index(), Tuned::kThreads, mine.end, zero, raw);
        SORTIE_UNROLL
        for (u32 j = 0; j < Tuned::kItems; j++) {
          const u32 row = tile + thread_index() + j * Tuned::kThreads;
          const T key = keys.order.of(raw[j]);
          visit(row, key, row < mine.end && key >= T(lowest) && key <= T(highest));
        }
      }
    });
  }
};

struct CountBuckets : HistogramTiling {
  static constexpr u32 kBuckets = 2048;
  struct Result {
    u64 inverted_lowest;
    u64 highest;
    u32 counts[kBuckets];
  };
  struct Args {
    KeyRange range;
    slot32 shift;
    Result* result;  // zeroed
  };
  struct Shared {
    u32 counts[kBuckets];
  };

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    for (u32 i = thread_index(); i < kBuckets; i += kThreads) s.counts[i] = 0;
    block_sync();
    u64 lowest = ~u64{0};
    u64 highest = 0;
    a.range.for_my_share<HistogramTiling>([&](u32, u64 key, bool inside) {
      if (!inside) return;
      atomic_add(&s.counts[(key - a.range.lowest) >> a.shift], 1);
      lowest = smaller(lowest, key);
      highest = larger(highest, key);
    });
    publish_max(&a.result->inverted_lowest, ~lowest);
    publish_max(&a.result->highest, highest);
    block_sync();
    for (u32 i = thread_index(); i < kBuckets; i += kThreads) {
      if (s.counts[i] != 0) atomic_add(&a.result->counts[i], s.counts[i]);
    }
  }
};

// Sets a bit for each row in the range, and counts the bits of each block.
struct MarkRange : StreamingTiling {
  struct Args {
    KeyRange range;
    u32* marks;  // whole tiles of bits
    u32* block_totals;
  };
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    u32 marked = 0;
    a.range.for_my_share<StreamingTiling>([&](u32 row, u64, bool inside) {
      const u32 marks = warp_ballot(inside);
      if (lane_index() == 0) a.marks[row / kWarp] = marks;
      marked += inside;
    });
    const u32 total = sum(marked).total;
    if (thread_index() == 0) a.block_totals[block_index()] = total;
  }
};

// Lists `limit` marked rows, after skipping some. It takes the same grid as MarkRange.
struct ListMarked : StreamingTiling {
  struct Args {
    const u32* marks;
    const u32* block_totals;
    slot32 rows;
    slot32 skipped;
    slot32 limit;
    u32* out;
  };
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    if (a.block_totals[block_index()] == 0) return;
    const Range mine = share_of(a.rows, block_index(), block_count(), kTile);
    const u32 end = divide_up(mine.end, kWarp);
    u32 listed = sum.total_of(a.block_totals, block_index());
    for (u32 first = mine.begin / kWarp; first < end; first += kThreads) {
      const u32 word = first + thread_index();
      u32 marks = word < end ? a.marks[word] : 0;
      const Sums sums = sum.reusably(count_ones(marks));
      // A skipped row's place wraps round to above the limit.
      for (u32 place = listed + sums.before - a.skipped; marks != 0; marks &= marks - 1, place++) {
        if (place < a.limit) a.out[place] = word * kWarp + lowest_one(marks);
      }
      listed += sums.total;
    }
  }
};
