// Sorts segments of one length, each in the registers of one thread, with a sorting network.
#pragma once

#include "bitonic.cuh"
#include "common.cuh"
#include "networks.cuh"

template <u32 kInputs>
struct SortByNetwork : Tiling<(kInputs < 32 ? 128 : 2048 / kInputs), kInputs> {
  static constexpr u32 kThreads = SortByNetwork::Tiling::kThreads;
  static constexpr u32 kTile = SortByNetwork::Tiling::kTile;

  struct Args {
    Keys keys;
    void* keys_out;
    const void* values;  // null for each row's position
    slot32 value_width;  // 0 without values
    void* values_out;
    slot32 rows;
  };
  // The spare column puts the threads' segments in different banks.
  struct Shared {
    u64 cells[kThreads][kInputs + 1];
  };

  static SORTIE_DEVICE void move(Shared& s, Range mine, const void* in, void* out, u32 width) {
    with_width(width, [&](auto zero) {
      using T = decltype(zero);
      for (u32 i = thread_index(); i < mine.end - mine.begin; i += kThreads) {
        const u32 from =
            mine.begin + i / kInputs * kInputs + u32(s.cells[i / kInputs][i % kInputs]);
        static_cast<T*>(out)[mine.begin + i] = in ? static_cast<const T*>(in)[from] : T(from);
      }
    });
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const Range mine = {block_index() * kTile, smaller<u32>(a.rows, (block_index() + 1) * kTile)};
    for (u32 i = thread_index(); i < kTile; i += kThreads) {
      const u32 row = mine.begin + i;
      s.cells[i / kInputs][i % kInputs] = row < mine.end ? a.keys.ordered(row) : 0;
    }
    block_sync();
    u64* const cells = s.cells[thread_index()];
    Ranked<u64> items[kInputs];
    SORTIE_UNROLL
    for (u32 j = 0; j < kInputs; j++) items[j] = Ranked<u64>::of(cells[j], j);
    Network<kInputs>::sort(items, PutInOrder{});
    SORTIE_UNROLL
    for (u32 j = 0; j < kInputs; j++) cells[j] = items[j].position();
    block_sync();
    move(s, mine, a.keys.data, a.keys_out, a.keys.width);
    if (a.value_width != 0) move(s, mine, a.values, a.values_out, a.value_width);
  }
};
