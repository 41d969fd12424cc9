// Quick looks at the keys, from which a sort learns what work it can skip.
#pragma once

#include "common.cuh"

// Raises a flag if any key is smaller than the one before it, and stops soon after.
struct FindDescent : StreamingTiling {
  struct Args {
    MaskedKeys keys;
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
        a.keys.apply(keys);
        a.keys.apply(next);
        bool descends = false;
        SORTIE_UNROLL
        for (u32 j = 0; j < kItems; j++) descends |= next[j] < keys[j];
        if (warp_ballot(load_relaxed(a.found) != 0) != 0) return;
        if (warp_ballot(descends) != 0) {
          if (lane_index() == 0) store_relaxed(a.found, 1);
          return;
        }
      }
    });
  }
};

// Looks at random rows, with one block: in which bits their keys vary, and how many pairs of them
// agree in the first of those, which tells how full the buckets of such a prefix would be.
struct SurveySample : Tiling<512, 12> {
  static constexpr u32 kLengths = 3;
  static constexpr u32 kChainBits = 12;
  // A thread that has followed this many links, or found this many pairs, has seen enough crowding.
  static constexpr u32 kMostLinks = 64;
  static constexpr u32 kMostPairs = 16;
  static constexpr u32 kCrowded = 1u << 20;

  struct Result {
    u64 first_key;
    u64 varying;
    u32 pairs[kLengths];  // for prefixes of prefix_bits bits, and of each more
    u32 descents;         // among some of the rows and their neighbours
  };
  struct Args {
    MaskedKeys keys;
    slot32 rows;
    slot32 samples;
    slot32 prefix_bits;
    Result* result;
  };
  // A chain links the samples whose prefixes have the same hash, counting from 1.
  struct Shared {
    u64 varying[kThreads / kWarp];
    u32 pairs[kLengths];
    u32 heads[1u << kChainBits];
    u32 prefixes[kTile + 1];
    u16 links[kTile + 1];
  };

  static SORTIE_DEVICE void count_pairs(const Args& a, Shared& s) {
    u32 pairs[kLengths] = {};
    u32 followed = 0;
    auto goes_on = [&] { return followed < kMostLinks && pairs[kLengths - 1] < kMostPairs; };
    for (u32 sample = thread_index() + 1; sample <= a.samples; sample += kThreads) {
      for (u32 other = s.links[sample]; other != 0 && goes_on(); other = s.links[other]) {
        const u32 differing = s.prefixes[sample] ^ s.prefixes[other];
        SORTIE_UNROLL
        for (u32 i = 0; i < kLengths; i++) pairs[i] += differing >> (32 - a.prefix_bits - i) == 0;
        followed++;
      }
    }
    SORTIE_UNROLL
    for (u32 i = 0; i < kLengths; i++) {
      const u32 sum = warp_inclusive_sum(goes_on() ? pairs[i] : kCrowded);
      if (lane_index() == kWarp - 1) atomic_add(&s.pairs[i], sum);
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 thread = thread_index();
    u64 keys[kItems];
    u64 first_key = 0;
    u64 next_key = 0;
    auto row_of = [&](u32 j) {
      return j * kThreads < a.samples ? random_below(a.rows - 1, j * kThreads + thread) : 0;
    };
    with_width(a.keys.width, [&](auto zero) {
      using T = decltype(zero);
      T raw[kItems + 2];
      SORTIE_UNROLL
      for (u32 j = 0; j <= kItems; j++) raw[j] = a.keys.as<T>()[row_of(j)];
      raw[kItems + 1] = a.keys.as<T>()[row_of(0) + 1];
      a.keys.apply(raw);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) keys[j] = raw[j];
      first_key = raw[kItems];
      next_key = raw[kItems + 1];
    });
    for (u32 i = thread; i < 1u << kChainBits; i += kThreads) s.heads[i] = 0;
    if (thread < kLengths) s.pairs[thread] = 0;
    u64 varying = 0;
    SORTIE_UNROLL
    for (u64 key : keys) varying |= key ^ first_key;
    varying = warp_reduce(varying, [](u64 x, u64 y) { return x | y; });
    if (lane_index() == 0) s.varying[warp_index()] = varying;
    const u32 descents = block_count_if(next_key < keys[0]);
    for (u64 of_warp : s.varying) varying |= of_warp;

    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 sample = j * kThreads + thread + 1;
      if (sample > a.samples) break;
      const u32 prefix = u32(keys[j] << leading_zeros(varying | 1) >> 32);
      const u32 chain = scramble(prefix >> (32 - a.prefix_bits)) >> (32 - kChainBits);
      s.prefixes[sample] = prefix;
      s.links[sample] = u16(atomic_exchange(&s.heads[chain], sample));
    }
    block_sync();
    count_pairs(a, s);
    block_sync();
    if (thread == 0)
      *a.result = {first_key, varying, {s.pairs[0], s.pairs[1], s.pairs[2]}, descents};
  }
};
