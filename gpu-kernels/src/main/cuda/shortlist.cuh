// Finds the first few rows in one read. A sample gives a threshold that almost surely lets enough
// rows pass. Those are thinned out in the same way until they are few, and then ranked. Rows
// compare by key and then by number, so ties are no special case.
#pragma once

#include "bitonic.cuh"
#include "common.cuh"

// The input itself, or the rows that passed a threshold, in any order.
struct Candidates {
  MaskedKeys keys;
  const u32* rows;    // null for the input
  const u32* passed;  // null for the input; more than the capacity if some were lost
  slot32 capacity;

  SORTIE_DEVICE u32 count() const {
    return passed == nullptr ? capacity : smaller<u32>(capacity, *passed);
  }

  SORTIE_DEVICE u32 row(u32 index) const { return rows == nullptr ? index : rows[index]; }
};

struct Threshold {
  u64 key;
  u32 row;
};

// Each thread keeps the least of its samples, which can only raise the threshold.
struct PickThreshold : Tiling<512, 8> {
  struct Args {
    Candidates from;
    slot32 wanted;
    Threshold* threshold;
    u32* passed;  // zeroed here
  };
  struct Shared {
    Ranked<u64> items[kThreads];
  };

  // With more of the wanted rows in the sample, too many would share a thread.
  static constexpr u32 kMostExpected = kThreads / 8;

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 count = larger<u32>(a.from.count(), 1);
    const u32 each = larger(1u, smaller(kItems, count / a.wanted / (kThreads / kMostExpected)));
    Ranked<u64> samples[kItems];
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 stretch = smaller(j, each - 1) * kThreads + thread_index();
      const u32 index = row_in_stretch(count, stretch, each * kThreads);
      samples[j] = Ranked<u64>::of(a.from.keys.at(index), a.from.row(index));
    }
    Ranked<u64> least = samples[0];
    SORTIE_UNROLL
    for (u32 j = 1; j < kItems; j++) least = smaller(least, samples[j]);
    least = sort_across<kThreads>(least, s.items);

    // Four standard deviations above the wanted rows that the sample should hold.
    const u32 expected = a.wanted * each * kThreads / count;
    const u32 deviation =
        first_failing(0, kThreads, [&](u32 root) { return root * root < expected; });
    const u32 rank = expected + 4 * deviation + 6;
    if (thread_index() == smaller(rank, kThreads - 1)) {
      *a.threshold = rank < kThreads ? Threshold{u64{least.high} << 32 | least.low, least.place}
                                     : Threshold{~u64{0}, ~0u};
      *a.passed = 0;
    }
  }
};

struct PassThreshold : FilterTiling {
  struct Args {
    Candidates from;
    const Threshold* threshold;
    u64* keys;
    u32* rows;
    u32* passed;
    slot32 capacity;
  };
  struct Shared {
    u32 passed;
    u32 place;
  };

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 count = a.from.count();
    const u32 first = block_index() * kTile + thread_index();
    const Threshold threshold = *a.threshold;
    if (thread_index() == 0) s.passed = 0;
    u32 passing = 0;
    with_width(a.from.keys.width, [&](auto zero) {
      using T = decltype(zero);
      T keys[kItems];
      load_strided(a.from.keys.as<T>(), first, kThreads, count, zero, keys);
      a.from.keys.apply(keys);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 index = first + j * kThreads;
        if (keys[j] <= threshold.key && index < count) {
          passing |= u32{keys[j] < threshold.key || a.from.row(index) <= threshold.row} << j;
        }
      }
    });
    if (block_count_if(passing != 0) == 0) return;
    u32 place = passing != 0 ? atomic_add(&s.passed, count_ones(passing)) : 0;
    block_sync();
    if (thread_index() == 0) s.place = atomic_add(a.passed, s.passed);
    block_sync();
    for (place += s.place; passing != 0 && place < a.capacity; passing &= passing - 1, place++) {
      const u32 index = first + lowest_one(passing) * kThreads;
      a.keys[place] = a.from.keys.at(index);
      a.rows[place] = a.from.row(index);
    }
  }
};

// A block takes a few candidates, and compares them with all.
struct RankCandidates : Tiling<256, 1> {
  static constexpr u32 kTile = 8;
  static constexpr u32 kLoads = 4;
  struct Args {
    Candidates from;
    slot32 wanted;
    u32* out;
  };
  struct Shared {
    u32 ranks[kTile];
  };

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 count = a.from.count();
    const u32 first = block_index() * kTile;
    if (first >= count) return;
    const u64* const all_keys = a.from.keys.as<u64>();
    if (thread_index() < kTile) s.ranks[thread_index()] = 0;
    u64 keys[kTile];
    u32 rows[kTile];
    u32 ranks[kTile] = {};
    load_strided(all_keys, first, 1, count, u64{0}, keys);
    load_strided(a.from.rows, first, 1, count, 0u, rows);
    for (u32 index = thread_index(); index < count; index += kLoads * kThreads) {
      u64 other_keys[kLoads];
      u32 other_rows[kLoads];
      load_strided(all_keys, index, kThreads, count, ~u64{0}, other_keys);
      load_strided(a.from.rows, index, kThreads, count, ~0u, other_rows);
      SORTIE_UNROLL
      for (u32 i = 0; i < kLoads; i++) {
        SORTIE_UNROLL
        for (u32 j = 0; j < kTile; j++)
          count_down_if_before(ranks[j], other_keys[i], other_rows[i], keys[j], rows[j]);
      }
    }
    block_sync();
    SORTIE_UNROLL
    for (u32 j = 0; j < kTile; j++) {
      const u32 sum = warp_inclusive_sum(-ranks[j]);
      if (lane_index() == kWarp - 1) atomic_add(&s.ranks[j], sum);
    }
    block_sync();
    const u32 mine = thread_index();
    if (mine < kTile && first + mine < count && s.ranks[mine] < a.wanted) {
      a.out[s.ranks[mine]] = a.from.rows[first + mine];
    }
  }
};
