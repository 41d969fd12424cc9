// The tiles of a radix sort, and the count of digits that comes before its passes.
#pragma once

#include "common.cuh"

constexpr u32 kDigitBits = 8;
constexpr u32 kDigitValues = 1u << kDigitBits;
constexpr u32 kMostDigits = 64 / kDigitBits;

struct Tile {
  u32 begin;
  u32 count;
  u32 segment;
  u32 segment_begin;
} __attribute__((aligned(16)));

// The tiles of a segment are consecutive. A table may end with unused tiles, whose count is 0.
struct Tiles {
  const Tile* table;  // null for a single segment, of `rows` rows
  slot32 rows;

  SORTIE_DEVICE Tile at(u32 index, u32 tile_size) const {
    if (table != nullptr) return table[index];
    return {index * tile_size, smaller(tile_size, rows - index * tile_size), 0, 0};
  }
};

// Adds a block's counts to the totals, and clears them.
SORTIE_DEVICE void flush_counts(u32* counts, u32* totals, u32 size) {
  block_sync();
  for (u32 i = thread_index(); i < size; i += thread_count()) {
    if (counts[i] != 0) atomic_add(&totals[i], counts[i]);
    counts[i] = 0;
  }
  block_sync();
}

// Counts the values of every digit in one read of the keys, and finds the bits in which they
// differ.
struct CountDigits : HistogramTiling {
  struct Args {
    Keys keys;
    Tiles tiles;
    slot32 tile_count;
    slot32 begin_bit;
    slot32 bits;
    slot32 digit_bits;
    u32* counts;   // [segment][digit][value], zeroed
    u64* varying;  // zeroed
  };
  // Keys of 4 bytes arrive faster than lanes that meet in a bank can count them. So they are first
  // counted in copies, of 16 bits, that only two lanes of a warp share.
  static constexpr u32 kCopies = kWarp / 2;
  static constexpr u32 kCopiedWords = 2 * kDigitValues;
  static constexpr u32 kTilesBetweenFlushes = 0xffff * kCopies / RadixTiling<4>::kTile;
  static_assert(kTile <= RadixTiling<4>::kTile && kThreads == kCopiedWords);

  struct Shared {
    u32 counts[kMostDigits * kDigitValues];
    // A digit's count in the low half, and the next digit's in the high.
    u32 copies[kCopiedWords][kCopies];
  };

  static SORTIE_DEVICE void flush(const Args& a, Shared& s, u32 segment, u32 size) {
    if (a.keys.width == 4) {
      block_sync();
      const u32 word = thread_index();
      u32 sums[2] = {};
      SORTIE_UNROLL
      for (u32 i = 0; i < kCopies; i++) {
        u32& both = s.copies[word][(i + word / 2) % kCopies];
        sums[0] += u16(both);
        sums[1] += both >> 16;
        both = 0;
      }
      u32* const counts = s.counts + word / kDigitValues * kDigitValues + word;
      counts[0] = sums[0];
      counts[kDigitValues] = sums[1];
    }
    flush_counts(s.counts, a.counts + u64{segment} * size, size);
  }

  template <class T>
  static SORTIE_DEVICE T count(const Args& a, Shared& s, Tile tile, u32 digits) {
    const T* const from = a.keys.as<T>() + tile.begin;
    const T reference = a.keys.order.of(*a.keys.as<T>());
    T varying = 0;
    constexpr u32 kHeld = sizeof(T) == 8 ? kItems / 2 : kItems;
    for (u32 first = thread_index(); first < tile.count; first += kHeld * kThreads) {
      T keys[kHeld];
      load_strided(from, first, kThreads, tile.count, *from, keys);
      MaskedKeys{a.keys, ~u64{0}}.apply(keys);
      SORTIE_UNROLL
      for (T key : keys) varying |= key ^ reference;
      const int left = int(tile.count - first);
      SORTIE_NO_UNROLL
      for (u32 digit = 0; digit < digits; digit++) {
        const u32 done = digit * a.digit_bits;
        const u32 mask = (1u << smaller<u32>(a.digit_bits, a.bits - done)) - 1;
        u32* const counts = sizeof(T) == 4
                                ? &s.copies[digit / 2 * kDigitValues][thread_index() % kCopies]
                                : s.counts + digit * kDigitValues;
        const u32 one = sizeof(T) == 4 ? 1u << (digit % 2 * 16) : 1;
        auto add = [&](T key) {
          const u32 value = u32(key >> (a.begin_bit + done)) & mask;
          atomic_add(counts + value * (sizeof(T) == 4 ? kCopies : 1), one);
        };
        if (left > int((kHeld - 1) * kThreads)) {
          SORTIE_UNROLL
          for (T key : keys) add(key);
        } else {
          SORTIE_UNROLL
          for (u32 j = 0; j < kHeld; j++) {
            if (int(j * kThreads) >= left) break;
            add(keys[j]);
          }
        }
      }
    }
    return varying;
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 digits = divide_up(a.bits, a.digit_bits);
    const u32 size = digits * kDigitValues;
    for (u32 i = thread_index(); i < size; i += kThreads) s.counts[i] = 0;
    for (u32 i = thread_index(); i < kCopiedWords * kCopies; i += kThreads) {
      s.copies[i / kCopies][i % kCopies] = 0;
    }
    block_sync();
    const Range mine = share_of(a.tile_count, block_index(), block_count(), 1);
    u32 segment = 0;
    u64 varying = 0;
    for (u32 index = mine.begin; index < mine.end; index++) {
      const Tile tile = a.tiles.at(index, kTile);
      if (tile.count == 0) break;
      if (index != mine.begin && (tile.segment != segment || index % kTilesBetweenFlushes == 0)) {
        flush(a, s, segment, size);
      }
      segment = tile.segment;
      with_width(a.keys.width,
                 [&](auto zero) { varying |= count<decltype(zero)>(a, s, tile, digits); });
    }
    flush(a, s, segment, size);
    varying = warp_reduce(varying, [](u64 x, u64 y) { return x | y; });
    // Most warps have nothing to add, and would only queue for the word.
    if (lane_index() == 0 && (varying & ~load_relaxed(a.varying)) != 0)
      atomic_or(a.varying, varying);
  }
};
