// Kernels that fill a plain array, an element a thread.
#pragma once

#include "common.cuh"

// Writes 0, 1, 2 and so on.
struct CountUp : StreamingTiling {
  struct Args {
    u32* out;
    slot32 count;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 i = block_index() * kTile + j * kThreads + thread_index();
      if (i < a.count) a.out[i] = i;
    }
  }
};

struct Widen : RowTiling {
  struct Args {
    const u32* positions;
    slot32 count;
    slot32 modulus;
    u64* out;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    if (grid_index() < a.count) a.out[grid_index()] = a.positions[grid_index()] % a.modulus;
  }
};

// Gathers rows of any size, as some units of a width that their addresses allow.
struct GatherRows : RowTiling {
  struct Args {
    const void* in;
    slot32 width;
    slot32 row_units;
    const u32* rows;
    u64 units;
    void* out;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u64 i = u64{block_index()} * kThreads + thread_index();
    if (i >= a.units) return;
    const u64 from = u64{a.rows[i / a.row_units]} * a.row_units + i % a.row_units;
    with_width(a.width, [&](auto zero) {
      using T = decltype(zero);
      static_cast<T*>(a.out)[i] = static_cast<const T*>(a.in)[from];
    });
  }
};

struct CopyStrided : RowTiling {
  struct Dimension {
    slot32 size;
    long long stride;
  };
  struct Args {
    const void* in;
    slot32 width;
    const Dimension* dimensions;
    slot32 rank;
    slot32 count;
    void* out;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    if (grid_index() >= a.count) return;
    long long from = 0;
    for (u32 d = a.rank, rest = grid_index(); d-- > 0; rest /= a.dimensions[d].size) {
      from += rest % a.dimensions[d].size * a.dimensions[d].stride;
    }
    with_width(a.width, [&](auto zero) {
      using T = decltype(zero);
      static_cast<T*>(a.out)[grid_index()] = static_cast<const T*>(a.in)[from];
    });
  }
};
