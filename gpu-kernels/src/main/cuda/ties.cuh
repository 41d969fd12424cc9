// Refines the runs of rows whose words tie.
//
// In each round a run picks one of its rows as the pivot, and its rows are sorted by a code that
// says where each first differs from the pivot, and what follows:
//
//   63          64 - rank_bits               0
//   +--------------+-------------------------+
//   |     rank     |          tail           |
//   +--------------+-------------------------+
//
// With keys of at most n bytes, a row that first differs at byte p has the rank p if it is smaller
// than the pivot and 2n - p if it is larger. A row equal to the pivot has the rank n, and is done.
// So one round skips a common prefix of any length, and settles any number of duplicates. As in
// quicksort, the expected number of rounds is at most logarithmic in the number of rows.
#pragma once

#include "common.cuh"
#include "fields.cuh"
#include "segments.cuh"

// In place of the start of its run, for a row that has its final place.
constexpr u32 kSettled = ~0u;

// Lists the runs of two or more equal words, in no fixed order, and keeps the state
// that refining them in rounds needs.
struct FindTies : StreamingTiling {
  struct Args {
    const u64* words;
    slot32 count;
    Range* runs;
    Census* census;  // zeroed, as is the cursor
    u32* cursor;
    const u32* old_starts;  // null in the first round
    u64 pivot_code;
    u32* starts;
    const u32* rows;
    u32* pivots;  // at the start of each run
  };
  struct Shared {
    Range runs[kTile / 2];
    Census census;
    u32 count;
    u32 place;
  };

  static SORTIE_DEVICE bool same_run(const Args& a, u32 i, u32 j) {
    return a.old_starts == nullptr || a.old_starts[i] == a.old_starts[j];
  }

  static SORTIE_DEVICE bool is_open(const Args& a, u32 i, u64 word) {
    return a.old_starts == nullptr || (a.old_starts[i] != kSettled && word != a.pivot_code);
  }

  // Only a run that began before this warp's rows needs a search.
  static SORTIE_DEVICE u32 start_of_run(const Args& a, u32 i, u64 word, bool follows) {
    const u32 heads = warp_ballot(!follows) & lanes_up_to_mine();
    u32 earlier = 0;
    if (lane_index() == 0 && follows) {
      earlier = first_failing_near(1, i + 1,
                                   [&](u32 back) {
                                     return a.words[i - back] == word && same_run(a, i, i - back);
                                   }) -
                1;
    }
    earlier = warp_read(earlier, 0);
    return i - lane_index() + (heads != 0 ? highest_one(heads) : -earlier);
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    s.census.clear();
    if (thread_index() == 0) s.count = 0;
    block_sync();
    const u32 first = block_index() * kTile + thread_index();
    u64 words[kItems];
    load_strided(a.words, first, kThreads, a.count, u64{0}, words);
    u32 heads = 0;
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 i = first + j * kThreads;
      if (i - lane_index() >= a.count) break;
      const bool open = i < a.count && is_open(a, i, words[j]);
      auto ties_with = [&](u32 other) {
        return a.words[other] == words[j] && same_run(a, i, other);
      };
      const bool follows = open && i > 0 && ties_with(i - 1);
      const bool leads = open && !follows && i + 1 < a.count && ties_with(i + 1);
      heads |= u32{leads} << j;
      const u32 start = start_of_run(a, i, words[j], follows);
      if (i < a.count) a.starts[i] = follows || leads ? start : kSettled;
    }
    for (; heads != 0; heads &= heads - 1) {
      const u32 i = first + lowest_one(heads) * kThreads;
      const u64 word = a.words[i];
      const Range run = {i, first_failing_near(i + 2, a.count, [&](u32 other) {
                           return a.words[other] == word && same_run(a, i, other);
                         })};
      s.runs[atomic_add(&s.count, 1)] = run;
      s.census.add(run);
      a.pivots[i] = a.rows[i + scramble(u64{run.end} << 32 | run.begin) % (run.end - run.begin)];
    }
    block_sync();
    if (s.count == 0) return;
    if (thread_index() == 0) s.place = atomic_add(a.cursor, s.count);
    s.census.add_to(*a.census);
    block_sync();
    for (u32 i = thread_index(); i < s.count; i += kThreads) a.runs[s.place + i] = s.runs[i];
  }
};

template <u32 kLanes>
struct CodeTies : Tiling<256, 1> {
  static constexpr u32 kTile = kThreads / kLanes;
  struct Args {
    Fields fields;
    u64 key_bytes;
    slot32 rank_bits;
    const u32* rows;
    slot32 count;
    const u32* starts;
    const u32* pivots;
    u32* kept_starts;  // since the sort that follows overwrites `starts`
    u64* codes;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 i = block_index() * kTile + thread_index() / kLanes;
    if (i >= a.count) return;
    const bool writes = thread_index() % kLanes == 0;
    const u32 start = a.starts[i];
    if (writes) a.kept_starts[i] = start;
    if (start == kSettled) return;
    const u32 row = a.rows[i];
    const u32 pivot = a.pivots[start];
    const Difference found = row == pivot
                                 ? Difference{0, a.key_bytes, 0}
                                 : compare_rows<kLanes>(a.fields, row, a.fields.list, pivot);
    const u64 rank = found.sign > 0 ? 2 * a.key_bytes - found.position : found.position;
    if (writes) a.codes[i] = rank << (64 - a.rank_bits) | found.tail >> a.rank_bits;
  }
};
