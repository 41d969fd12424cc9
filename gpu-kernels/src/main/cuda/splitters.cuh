// One level of a sample sort of 8-byte keys. Each segment's sorted sample gives it splitters, and
// a search among those gives each row the digit by which a pass of radix.cuh then moves it. A key
// that fills a whole part gets one of its own, which needs no more sorting.
#pragma once

#include "common.cuh"
#include "digits.cuh"
#include "segments.cuh"

// The lows of 2^bits parts, laid out level by level, so that a warp's searches meet in few banks.
template <class Key, u32 kMostParts>
struct SplitterTree {
  Key nodes[kMostParts];

  SORTIE_DEVICE void set(u32 part, u32 bits, Key low) {
    if (part != 0) nodes[(1u << bits | part) >> (lowest_one(part) + 1)] = low;
  }

  SORTIE_DEVICE u32 descend(u32 node, Key key) const { return 2 * node + (nodes[node] <= key); }

  // The last part whose low is at most the key.
  template <u32 kBits>
  SORTIE_DEVICE u32 find(Key key) const {
    u32 node = 1;
    SORTIE_UNROLL
    for (u32 level = 0; level < kBits; level++) node = descend(node, key);
    return node - (1u << kBits);
  }
};

// Takes as many ordered keys from each segment.
struct SampleSegments : RowTiling {
  struct Args {
    MaskedKeys keys;
    Segments segments;
    const u64* lows;
    slot32 each;
    u64* samples;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 segment = grid_index() / a.each;
    if (segment >= a.segments.count) return;
    const Range range = a.segments.at(segment);
    const u32 rows = range.end - range.begin;
    a.samples[grid_index()] =
        rows == 0 ? a.lows[segment]
                  : a.keys.at(range.begin + row_in_stretch(rows, grid_index() % a.each, a.each));
  }
};

// Writes the low of each part of each segment, and then the end of the last.
struct ChooseSplitters : RowTiling {
  struct Args {
    const u64* samples;
    slot32 each;  // a multiple of the parts
    slot32 segments;
    slot32 bits;
    const u64* lows;
    u64* part_lows;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    if (grid_index() > a.segments << a.bits) return;
    if (grid_index() % (1u << a.bits) == 0) {
      a.part_lows[grid_index()] = a.lows[grid_index() >> a.bits];
      return;
    }
    const u32 spacing = a.each >> a.bits;
    const u64* const at = a.samples + grid_index() * spacing;
    const u64 key = *at;
    // A run of one key is cut off at both ends if it spans two splitters, and else at the nearer.
    const bool after_run =
        *(at - spacing) == key || (*(at - spacing / 2) == key && at[spacing - 1] != key);
    const bool follows_splitter = grid_index() % (1u << a.bits) > 1;
    const bool keeps_start = !follows_splitter && at[spacing - 1] == key;
    a.part_lows[grid_index()] = key + (after_run && !keeps_start && key != ~u64{0});
  }
};

// Writes each row's digit, and counts the digits of each segment.
struct ClassifyRows : ClassifyTiling {
  struct Args {
    MaskedKeys keys;
    Tiles tiles;
    slot32 tile_count;
    slot32 bits;
    const u64* part_lows;
    u8* digits;
    u32* counts;  // [segment][value], zeroed
  };
  struct Shared {
    SplitterTree<u64, kDigitValues> tree;
    u32 counts[kDigitValues];
  };

  static SORTIE_DEVICE void classify(const Args& a, Shared& s, Tile tile) {
    for (u32 first = thread_index(); first < tile.count; first += kTile) {
      u64 keys[kItems];
      load_strided(a.keys.as<u64>() + tile.begin, first, kThreads, tile.count, u64{0}, keys);
      a.keys.apply(keys);
      u32 nodes[kItems];
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) nodes[j] = s.tree.descend(1, keys[j]);
      SORTIE_NO_UNROLL
      for (u32 level = 1; level < a.bits; level++) {
        SORTIE_UNROLL
        for (u32 j = 0; j < kItems; j++) nodes[j] = s.tree.descend(nodes[j], keys[j]);
      }
      u8* const digits = a.digits + tile.begin + first;
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        if (first + j * kThreads >= tile.count) break;
        const u32 digit = nodes[j] - (1u << a.bits);
        digits[j * kThreads] = u8(digit);
        atomic_add(&s.counts[digit], 1);
      }
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 part = thread_index();
    if (part < kDigitValues) s.counts[part] = 0;
    const Range mine = share_of(a.tile_count, block_index(), block_count(), 1);
    u32 segment = 0;
    for (u32 index = mine.begin; index < mine.end; index++) {
      const Tile tile = a.tiles.at(index, kTile);
      if (tile.count == 0) break;
      if (index == mine.begin || tile.segment != segment) {
        flush_counts(s.counts, a.counts + segment * kDigitValues, kDigitValues);
        segment = tile.segment;
        if (part >> a.bits == 0) s.tree.set(part, a.bits, a.part_lows[(segment << a.bits) + part]);
        block_sync();
      }
      classify(a, s, tile);
    }
    flush_counts(s.counts, a.counts + segment * kDigitValues, kDigitValues);
  }
};

// Turns the counts into the offsets of the parts, with a block for each segment.
struct PlaceParts : Tiling<kDigitValues, 1> {
  struct Args {
    Segments segments;
    slot32 bits;
    const u32* counts;
    u32* offsets;
  };
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    const u32 count = a.counts[grid_index()];
    const u32 end = a.segments.at(block_index()).begin + sum(count).before + count;
    if (thread_index() >> a.bits == 0)
      a.offsets[(block_index() << a.bits) + thread_index() + 1] = end;
    if (grid_index() == 0) a.offsets[0] = 0;
  }
};
