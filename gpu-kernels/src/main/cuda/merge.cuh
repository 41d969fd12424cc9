// Merges neighbouring runs in pairs by merge path: a binary search along a diagonal gives each
// block, and then each thread, an equal share of the output. Ties take the left run.
#pragma once

#include "common.cuh"

struct RunPair {
  u32 begin;
  u32 middle;
  u32 end;
};

struct RunPairs {
  const u32* starts;  // of `runs` runs, and then their end; null for two runs that meet at `middle`
  slot32 runs;
  slot32 span;  // how many of those runs each side of a pair has become by now
  slot32 middle;
  slot32 rows;

  SORTIE_DEVICE RunPair at(u32 pair) const {
    if (starts == nullptr) return {0, middle, rows};
    const u32 first = 2 * pair * span;
    return {starts[first], starts[smaller<u32>(runs, first + span)],
            starts[smaller<u32>(runs, first + 2 * span)]};
  }

  // This numbering needs no table, and leaves at most one tile of each pair empty.
  SORTIE_DEVICE u32 first_tile(u32 pair) const {
    return at(pair).begin / MergeTiling::kTile + pair;
  }

  SORTIE_DEVICE u32 rows_before(u32 pair, u32 tile) const {
    return (tile - first_tile(pair)) * MergeTiling::kTile;
  }
};

struct Split {
  u32 pair;
  u32 left_rows;  // taken from the left run before this tile
};

// How many of the first `diagonal` merged rows come from the left.
template <class Left, class Right, class Search>
SORTIE_DEVICE u32 merge_path(u32 diagonal, u32 left_rows, u32 right_rows, Left left, Right right,
                             Search search) {
  return search(diagonal > right_rows ? diagonal - right_rows : 0, smaller(diagonal, left_rows),
                [&](u32 i) { return left(i) <= right(diagonal - 1 - i); });
}

// The two sides are addressed by the same row numbers, and may lie in different buffers.
struct MergeInput {
  Keys left;
  const void* right;
  RunPairs pairs;
  slot32 tiles;
  Split* splits;
};

struct SplitRuns : Tiling<64, 1> {
  struct Args : MergeInput {
    slot32 lanes;  // for each tile
  };
  using Shared = NoShared;

  // Every probe is a trip to memory. Runs of like keys split within a few times the root of their
  // length from where they would give even shares, so two probes there often save half of the rest.
  template <class Predicate>
  static SORTIE_DEVICE u32 search(const Args& a, u32 from, u32 to, u32 guess, Predicate holds) {
    const u32 margin = 2u << ((highest_one((to - from) | 1) + 1) / 2);
    const u32 low = guess - smaller(margin, guess - from);
    const u32 high = smaller(to, guess + margin);
    const bool is_below = low > from && !holds(low - 1);
    const bool is_above = high < to && holds(high);
    return first_failing_together(a.lanes,
                                  is_below   ? from
                                  : is_above ? high + 1
                                             : low,
                                  is_below   ? low - 1
                                  : is_above ? to
                                             : high,
                                  holds);
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 tile = smaller<u32>(grid_index() / a.lanes, a.tiles - 1);
    const u32 index = first_failing(1, divide_up(a.pairs.runs, 2 * a.pairs.span),
                                    [&](u32 pair) { return a.pairs.first_tile(pair) <= tile; }) -
                      1;
    const RunPair pair = a.pairs.at(index);
    const u32 diagonal = smaller(a.pairs.rows_before(index, tile), pair.end - pair.begin);
    const u32 even_share =
        u32(u64{diagonal} * (pair.middle - pair.begin) / larger(1u, pair.end - pair.begin));
    with_width(a.left.width, [&](auto zero) {
      using T = decltype(zero);
      const T* left = a.left.as<T>() + pair.begin;
      const T* right = static_cast<const T*>(a.right) + pair.middle;
      const u32 left_rows = merge_path(
          diagonal, pair.middle - pair.begin, pair.end - pair.middle,
          [&](u32 i) { return a.left.order.of(left[i]); },
          [&](u32 i) { return a.left.order.of(right[i]); },
          [&](u32 from, u32 to, auto holds) { return search(a, from, to, even_share, holds); });
      if (grid_index() == tile * a.lanes) a.splits[tile] = {index, left_rows};
    });
  }
};

template <class Key, class Value>
struct MergeTiles : MergeTiling {
  struct Args {
    MergeInput in;
    const Value* left_values;
    const Value* right_values;
    void* keys_out;
    Value* values_out;  // null without values
  };
  struct Shared {
    Key keys[kTile + 1];  // a serial merge reads one past the end
    Value values[kTile];
    u16 sources[kTile];
  };

  // The tile holds its left rows, and then its right ones.
  template <class T, class Item>
  static SORTIE_DEVICE void load(const T* left, const T* right, u32 left_rows, u32 rows,
                                 Item (&items)[kItems]) {
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 i = thread_index() + j * kThreads;
      items[j] = i < rows ? *(i < left_rows ? left + i : right + (i - left_rows)) : T{0};
    }
  }

  template <class Order>
  static SORTIE_DEVICE void choose_sources(Shared& s, u32 left_rows, u32 rows, Order order) {
    const u32 diagonal = thread_index() * kItems;
    if (diagonal >= rows) return;
    u32 left = merge_path(
        diagonal, left_rows, rows - left_rows, [&](u32 i) { return order(s.keys[i]); },
        [&](u32 i) { return order(s.keys[left_rows + i]); },
        [](auto... search) { return first_failing(search...); });
    u32 right = left_rows + diagonal - left;
    Key left_key = order(s.keys[left]);
    Key right_key = order(s.keys[right]);
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const bool takes_left = right >= rows || (left < left_rows && left_key <= right_key);
      const u32 source = takes_left ? left++ : right++;
      s.sources[diagonal + j] = u16(source);
      const Key next = order(s.keys[source + 1]);
      left_key = takes_left ? next : left_key;
      right_key = takes_left ? right_key : next;
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 tile = block_index();
    const Split split = a.in.splits[tile];
    const Split next = a.in.splits[smaller(tile + 1, a.in.tiles - 1)];
    const RunPair pair = a.in.pairs.at(split.pair);
    const u32 before = a.in.pairs.rows_before(split.pair, tile);
    if (before >= pair.end - pair.begin) return;
    const u32 remaining = pair.end - pair.begin - before;
    const u32 rows = smaller(kTile, remaining);
    const u32 left_end = remaining > kTile ? next.left_rows : pair.middle - pair.begin;
    // Runs that are not sorted may give splits that are not, and must still stay in bounds.
    const u32 left_rows = smaller(rows, larger(left_end, split.left_rows) - split.left_rows);
    const u32 left = pair.begin + split.left_rows;
    const u32 right = pair.middle + before - split.left_rows;
    const bool has_values = a.values_out != nullptr;

    Key keys[kItems];
    Value values[kItems];
    with_key_width<Key>(a.in.left.width, [&](auto zero) {
      using T = decltype(zero);
      load(a.in.left.template as<T>() + left, static_cast<const T*>(a.in.right) + right, left_rows,
           rows, keys);
    });
    load(a.left_values + left, a.right_values + right, left_rows, has_values ? rows : 0, values);

    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      s.keys[thread_index() + j * kThreads] = keys[j];
      s.values[thread_index() + j * kThreads] = values[j];
    }
    block_sync();

    const KeyOrder order = a.in.left.order;
    if (order.infinity != 0) {
      choose_sources(s, left_rows, rows, [&](Key key) { return order.of_float(key); });
    } else {
      choose_sources(s, left_rows, rows, [&](Key key) { return key ^ Key(order.flip); });
    }
    block_sync();

    const u32 out = pair.begin + before;
    with_key_width<Key>(a.in.left.width, [&](auto zero) {
      using T = decltype(zero);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 i = thread_index() + j * kThreads;
        if (i < rows) {
          const u32 source = s.sources[i];
          static_cast<T*>(a.keys_out)[out + i] = T(s.keys[source]);
          if (has_values) a.values_out[out + i] = s.values[source];
        }
      }
    });
  }
};
