// Finishes a sort whose passes have left the rows in buckets: short stretches, each with a known
// range of keys, which need sorting only within themselves.
#pragma once

#include "common.cuh"
#include "segments.cuh"

struct Buckets {
  Segments rows;
  const u64* lows;  // a bucket's keys are from its low up to the next, where 2^64 wraps to 0

  SORTIE_DEVICE u64 highest_offset(u32 bucket) const { return lows[bucket + 1] - lows[bucket] - 1; }
};

// A tile of a bucket that is too long for one block.
struct Chunk {
  u32 bucket;
  u32 index;

  SORTIE_DEVICE Range within(Range whole) const {
    const u32 begin = whole.begin + index * BucketTiling::kTile;
    return {begin, smaller(whole.end, begin + BucketTiling::kTile)};
  }
};

// Finds the buckets of keys that are sorted by their bits from `shift` up.
struct FindBuckets : RowTiling {
  static constexpr u32 kLanes = 8;
  static constexpr u32 kTile = kThreads / kLanes;
  struct Args {
    MaskedKeys keys;
    slot32 rows;
    u64 lowest;
    slot32 shift;
    slot32 count;
    u32* offsets;
    u64* lows;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 bucket = grid_index() / kLanes;
    const u64 low = a.lowest + (u64{bucket} << a.shift);
    const u32 offset = first_failing_together(kLanes, bucket < a.count ? 0 : a.rows, a.rows,
                                              [&](u32 row) { return a.keys.at(row) < low; });
    if (bucket <= a.count && thread_index() % kLanes == 0) {
      a.offsets[bucket] = offset;
      a.lows[bucket] = low;
    }
  }
};

// Lists the buckets that no block can hold: as chunks, or whole if they would make too many.
struct ListOversized : RowTiling {
  struct Totals {
    u32 chunks;
    u32 long_buckets;
    u32 long_rows;
  };
  struct Args {
    Buckets buckets;
    slot32 most_chunks;
    Totals* totals;  // zeroed
    Chunk* chunks;
    Range* long_buckets;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 bucket = grid_index();
    if (bucket >= a.buckets.rows.count || a.buckets.highest_offset(bucket) == 0) return;
    const Range rows = a.buckets.rows.at(bucket);
    const u32 count = divide_up(rows.end - rows.begin, BucketTiling::kTile);
    if (count > a.most_chunks) {
      a.long_buckets[atomic_add(&a.totals->long_buckets, 1)] = rows;
      atomic_add(&a.totals->long_rows, rows.end - rows.begin);
    } else if (count > 1) {
      Chunk* const chunks = a.chunks + atomic_add(&a.totals->chunks, count);
      for (u32 index = 0; index < count; index++) chunks[index] = {bucket, index};
    }
  }
};

struct BucketMove {
  MaskedKeys keys;
  const void* values;
  slot32 value_width;  // 0 without values
  void* keys_out;      // null to drop the keys
  void* values_out;
  Buckets buckets;
  const Chunk* chunks;
};

// Gives each row of a sorted chunk its place among those of the bucket's other chunks.
struct MergeChunks : RowTiling {
  static constexpr u32 kParts = BucketTiling::kTile / kThreads;
  using Args = BucketMove;
  using Shared = NoShared;

  static SORTIE_DEVICE void copy(const void* in, u32 from, void* out, u32 to, u32 width) {
    with_width<4>(width, [&](auto zero) {
      using T = decltype(zero);
      static_cast<T*>(out)[to] = static_cast<const T*>(in)[from];
    });
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const Chunk chunk = a.chunks[block_index() / kParts];
    const Range whole = a.buckets.rows.at(chunk.bucket);
    const u32 rank = block_index() % kParts * kThreads + thread_index();
    const u32 row = chunk.within(whole).begin + rank;
    if (row >= whole.end) return;
    const u64 key = a.keys.at(row);
    u32 place = whole.begin + rank;
    for (Chunk other = {chunk.bucket, 0}; other.within(whole).begin < whole.end; other.index++) {
      if (other.index == chunk.index) continue;
      const Range rows = other.within(whole);
      place +=
          first_failing(rows.begin, rows.end,
                        [&](u32 i) { return i < row ? a.keys.at(i) <= key : a.keys.at(i) < key; }) -
          rows.begin;
    }
    if (a.keys_out != nullptr) copy(a.keys.data, row, a.keys_out, place, a.keys.width);
    if (a.value_width != 0) copy(a.values, row, a.values_out, place, a.value_width);
  }
};
