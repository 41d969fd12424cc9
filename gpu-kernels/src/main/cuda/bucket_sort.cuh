// A block sorts a bucket, or a chunk if there is a list of them. It deals the rows into more bins
// than there are rows, in any order, and then each row counts those of its bin that precede it.
// The bins are equal parts of the bucket's range. If that crowds them, they are parts of the gaps
// between sampled keys instead. The output may be the input.
#pragma once

#include "bitonic.cuh"
#include "buckets.cuh"
#include "common.cuh"
#include "splitters.cuh"

template <class Key>
struct SortBuckets : BucketTiling {
  static constexpr u32 kBinBits = 13;
  static constexpr u32 kBins = 1u << kBinBits;
  static constexpr u32 kGaps = 1u << kGapBits;
  static constexpr u32 kGapBins = kBins / kGaps;
  // Keys are searched for this many at a time, so that their waits overlap but few are wasted.
  static constexpr u32 kBatch = 4;
  static constexpr u32 kComparedAtOnce = 2;

  // A row's mean turn in its bin, above which a sample costs less than the comparisons that it
  // saves.
  static constexpr u32 kCrowdedTurn = 8;

  using Args = BucketMove;
  struct Binned {
    Key keys[kTile + kComparedAtOnce];
    u32 tags[kTile + kComparedAtOnce];  // the bin, and below it the position
  };
  struct Gap {
    u16 shift;
    u16 first_equal;  // the first gap that has the same low
  };
  struct Sampled {
    Key lows[kGaps];
    Gap gaps[kGaps];
    SplitterTree<Key, kGaps> tree;
  };
  // A thread's share of the bins, two to a word.
  struct alignas(16) BinWords {
    u32 of[kBins / kThreads / 2];
  };
  struct Shared {
    union {
      BinWords words[kThreads + 1];
      u32 counts[kBins / 2];
      u16 starts[kBins + 1];
    };
    union {
      Sampled sampled;
      Binned binned;
      u64 staged[kTile];
    };
    BlockSum<kThreads> sum;
  };

  // Calls body(j, position) for each of this thread's rows.
  template <u32 kFrom = 0, u32 kTo = kItems, class Body>
  static SORTIE_DEVICE void for_rows(u32 rows, Body body) {
    const int left = int(rows - thread_index());
    SORTIE_UNROLL
    for (u32 j = kFrom; j < kTo; j++) {
      if (int(j * kThreads) >= left) break;
      body(j, thread_index() + j * kThreads);
    }
  }

  static SORTIE_DEVICE u32 shift_into(u32 bits, u64 highest_offset) {
    return 64 - bits - leading_zeros(highest_offset | 1u << (bits - 1));
  }

  // Turns each bin into the bin and, below it, the row's turn in it. Returns the sum of the turns.
  template <u32 kFrom, u32 kTo>
  static SORTIE_DEVICE u32 take_turns(Shared& s, u32 rows, u32 (&bins)[kItems]) {
    u32 turns = 0;
    for_rows<kFrom, kTo>(rows, [&](u32 j, u32) {
      const u32 half = bins[j] % 2 * 16;
      const u32 turn = u16(atomic_add(&s.counts[bins[j] / 2], 1u << half) >> half);
      bins[j] = bins[j] << 16 | turn;
      turns += turn;
    });
    return turns;
  }

  // The first rows mostly show a crowd already, and rows that meet in a bin are slow to count.
  static SORTIE_DEVICE bool take_turns_unless_crowded(Shared& s, u32 rows, u32 (&bins)[kItems]) {
    if (block_count_if(take_turns<0, 1>(s, rows, bins) != 0) > kThreads / 2) return false;
    const u32 turns = take_turns<1, kItems>(s, rows, bins);
    return block_count_if(turns * kThreads > kCrowdedTurn * rows) <= kThreads / 8;
  }

  static SORTIE_DEVICE void sample_gaps(const Args& a, Sampled& s, Range range, Key lowest,
                                        Key highest) {
    const u32 gap = thread_index();
    const u32 row = range.begin + row_in_stretch(range.end - range.begin, gap % kGaps, kGaps);
    Key low = gap == 0 || gap >= kGaps ? lowest : Key(a.keys.at(row));
    low = sort_across<kGaps>(low, s.lows);
    if (gap < kGaps) {
      s.lows[gap] = low;
      s.tree.set(gap, kGapBits, low);
    }
    block_sync();
    if (gap < kGaps) {
      const Key high = gap + 1 < kGaps ? s.lows[gap + 1] - 1 : highest;
      const bool repeats = gap > 0 && s.lows[gap - 1] == low;
      const u32 first =
          repeats ? first_failing(0, gap, [&](u32 i) { return s.lows[i] < low; }) : gap;
      s.gaps[gap] = {u16(shift_into(kBinBits - kGapBits, Key(high - low))), u16(first)};
    }
    block_sync();
  }

  // A key that was sampled several times leaves empty gaps, over which its rows spread by position.
  static SORTIE_DEVICE void bin_by_gaps(const Sampled& s, u32 rows, const Key (&keys)[kItems],
                                        u32 (&bins)[kItems]) {
    const u32 spread = (kGapBins << 16) / rows;
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 position = thread_index() + j * kThreads;
      if (j % kBatch == 0 && position >= rows) break;
      const u32 index = s.tree.template find<kGapBits>(keys[j]);
      const Gap gap = s.gaps[index];
      const Key offset = keys[j] - s.lows[index];
      const u32 empty_gaps = index - gap.first_equal;
      bins[j] = offset == 0 ? gap.first_equal * kGapBins + (position * spread * empty_gaps >> 16)
                            : index * kGapBins + u32(offset >> gap.shift);
    }
  }

  static SORTIE_DEVICE void find_starts(Shared& s, u32 rows) {
    BinWords words = s.words[thread_index()];
    u32 both = 0;
    SORTIE_UNROLL
    for (u32 word : words.of) both += word;
    u32 start = s.sum(u16(both) + (both >> 16)).before;
    SORTIE_UNROLL
    for (u32& word : words.of) {
      word = (word + start) * 0x10001;
      const u32 end = word >> 16;
      word = word << 16 | start;
      start = end;
    }
    s.words[thread_index()] = words;
    if (thread_index() == 0) s.starts[kBins] = u16(rows);
    block_sync();
  }

  // It may compare with rows past the bin's end, since they are all greater.
  static SORTIE_DEVICE u32 place_of(const Shared& s, Key key, u32 tag) {
    const u32 end = s.starts[(tag >> 16) + 1];
    u32 other = s.starts[tag >> 16];
    u32 negated = -other;
    SORTIE_NO_UNROLL
    do {
      SORTIE_UNROLL
      for (u32 i = 0; i < kComparedAtOnce; i++) {
        count_down_if_before(negated, s.binned.keys[other + i], s.binned.tags[other + i], key, tag);
      }
      other += kComparedAtOnce;
    } while (other < end);
    return -negated;
  }

  // Each move is a place and, below it, the position that goes there.
  template <class T>
  static SORTIE_DEVICE void move(Shared& s, const void* in, void* out, Range range,
                                 const u32 (&moves)[kItems]) {
    const u32 rows = range.end - range.begin;
    T* const staged = reinterpret_cast<T*>(s.staged);
    T items[kItems];
    load_strided(static_cast<const T*>(in) + range.begin, thread_index(), kThreads, rows, T{0},
                 items);
    block_sync();
    for_rows(rows, [&](u32 j, u32 position) { staged[position] = items[j]; });
    block_sync();
    T* const to = static_cast<T*>(out) + range.begin;
    for_rows(rows, [&](u32 j, u32) { to[moves[j] >> 16] = staged[u16(moves[j])]; });
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const Chunk chunk = a.chunks != nullptr ? a.chunks[block_index()] : Chunk{block_index(), 0};
    const Range whole = a.buckets.rows.at(chunk.bucket);
    const Range range = a.chunks != nullptr ? chunk.within(whole) : whole;
    const u32 rows = range.end - range.begin;
    const Key lowest = Key(a.buckets.lows[chunk.bucket]);
    const Key highest_offset = Key(a.buckets.highest_offset(chunk.bucket));
    if (rows == 0 || rows > kTile || highest_offset == 0) return;

    Key keys[kItems];
    load_strided(a.keys.template as<Key>() + range.begin, thread_index(), kThreads, rows, Key{0},
                 keys);
    prefetch_rows<kThreads>(a.values, a.value_width, range);
    s.words[thread_index()] = {};
    block_sync();
    a.keys.apply(keys);

    u32 bins[kItems];
    const u32 shift = shift_into(kBinBits, highest_offset);
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) bins[j] = u32((keys[j] - lowest) >> shift);
    if (!take_turns_unless_crowded(s, rows, bins)) {
      s.words[thread_index()] = {};
      sample_gaps(a, s.sampled, range, lowest, lowest + highest_offset);
      bin_by_gaps(s.sampled, rows, keys, bins);
      take_turns<0, kItems>(s, rows, bins);
      block_sync();
    }
    find_starts(s, rows);

    for_rows(rows, [&](u32 j, u32 position) {
      const u32 slot = s.starts[bins[j] >> 16] + u16(bins[j]);
      s.binned.keys[slot] = keys[j];
      s.binned.tags[slot] = (bins[j] & 0xffff0000) | position;
    });
    if (thread_index() < kComparedAtOnce) {
      s.binned.keys[rows + thread_index()] = ~Key{0};
      s.binned.tags[rows + thread_index()] = ~0u;
    }
    block_sync();

    const bool lossless = a.keys.order.infinity == 0 && Key(~a.keys.mask) == 0;
    const bool restores = lossless && a.keys_out != nullptr;
    Key* const restored = restores ? static_cast<Key*>(a.keys_out) + range.begin : nullptr;
    u32 moves[kItems];
    for_rows(rows, [&](u32 j, u32 slot) {
      const Key key = s.binned.keys[slot];
      const u32 tag = s.binned.tags[slot];
      const u32 place = place_of(s, key, tag);
      if (restores) restored[place] = key ^ Key(a.keys.order.flip);
      moves[j] = place << 16 | u16(tag);
    });
    if (!lossless && a.keys_out != nullptr) move<Key>(s, a.keys.data, a.keys_out, range, moves);
    if (a.value_width == 4) move<u32>(s, a.values, a.values_out, range, moves);
    if (a.value_width == 8) move<u64>(s, a.values, a.values_out, range, moves);
  }
};
