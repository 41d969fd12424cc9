// Block sizes, measured on an H100.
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

// A block may have 64 KiB of shared memory on sm_75, and at least 99 KiB on later GPUs. The
// fake driver tests the smaller tiles.
#if __CUDA_ARCH__ >= 800
constexpr u32 kRadixThreadBytes = 160;
constexpr u32 kBucketItems = 12;
#else
constexpr u32 kRadixThreadBytes = 88;
constexpr u32 kBucketItems = 7;
#endif

// By the bytes of a key and its value. Larger tiles write longer stretches. One of 12-byte rows
// holds at least 3,072, or the look-back state of a segmented sort would outgrow its memory.
template <u32 kRowBytes>
using RadixTiling =
    Tiling<512, (kRadixThreadBytes < 28 * kRowBytes ? kRadixThreadBytes / kRowBytes : 28), 2>;

// From this many rows of one digit value in a tile, the whole block stores them rather than a warp.
constexpr u32 kLongStretch = 256;

// How many earlier tiles a look-back reads at once.
constexpr u32 kLookBackWindow = 4;

// What one prefetch brings.
constexpr u32 kFetchedBytes = 64;

using BucketTiling = Tiling<512, kBucketItems, 2>;
// A block samples 2^kGapBits keys of a crowded bucket.
constexpr u32 kGapBits = 8;

using ClassifyTiling = Tiling<512, 7, 3>;
using FilterTiling = Tiling<256, 16, 4>;
using HistogramTiling = Tiling<512, 16, 3>;
using BitonicTiling = Tiling<512, 8, 2>;
// An odd count spreads the threads' serial merges over the banks of shared memory.
using MergeTiling = Tiling<256, 13, 3>;
using StreamingTiling = Tiling<256, 8>;
using RowTiling = Tiling<256, 1>;

// A block takes a whole page, a thread at a time for each of its rows or values.
using PageTiling = Tiling<512, 1, 2>;

// Pieces are short, so that a page has many blocks. Each also looks for matches in the bytes before
// it, and the two together are within the reach of Snappy's copies.
constexpr u32 kSnappyPieceBytes = 16 << 10;
constexpr u32 kSnappyHistoryBytes = 32 << 10;
using SnappyTiling = Tiling<512, kSnappyPieceBytes / 512, 3>;
// With fewer, short numbers compress 3% worse than by Snappy's own library.
constexpr u32 kSnappySlots = 12 << 10;
