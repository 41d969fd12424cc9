// Block sizes, measured on an H100. No block may need more than the 64 KiB of shared memory that
// the oldest supported cards have.
#pragma once

#include "types.cuh"

// kBlocks is how many blocks should fit a multiprocessor at once, which limits their registers.
template <u32 Threads, u32 Items, u32 Blocks = 1>
struct Tiling {
  static constexpr u32 kThreads = Threads;
  static constexpr u32 kItems = Items;
  static constexpr u32 kBlocks = Blocks;
  static constexpr u32 kTile = Threads * Items;
};

// By the bytes of a key and its value. A tile holds at least 3,072, or the look-back state of a
// segmented sort would outgrow its share of the scratch.
template <u32 KeyBytes, u32 ValueBytes>
struct RadixTiling : Tiling<256, 216 / (KeyBytes + ValueBytes), 3> {};
template <>
struct RadixTiling<4, 0> : Tiling<384, 24, 3> {};
template <>
struct RadixTiling<4, 4> : Tiling<384, 16, 3> {};
template <>
struct RadixTiling<8, 0> : Tiling<384, 16, 3> {};

// How many earlier tiles a look-back reads at once.
constexpr u32 kLookBackWindow = 4;

using HistogramTiling = Tiling<512, 8, 3>;
using BitonicTiling = Tiling<512, 8, 2>;
// An odd count spreads the threads' serial merges over the banks of shared memory.
using MergeTiling = Tiling<256, 7, 6>;
using StreamingTiling = Tiling<256, 8>;
using RowTiling = Tiling<256, 1>;
