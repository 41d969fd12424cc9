// Sorts short segments in registers. A group of threads, from one to a whole block, takes each:
// every thread sorts its own items with a network, and then the group merges them bitonically.
#pragma once

#include "common.cuh"
#include "networks.cuh"
#include "segments.cuh"

// A key and its position in the segment. Positions break ties, so the sort is stable. They also
// put the padding, whose positions lie past the end, after a row that has the largest key.
template <class Key>
struct Ranked;

template <>
struct Ranked<u32> {
  u64 bits;

  static SORTIE_DEVICE Ranked of(u32 key, u32 position) { return {u64{key} << 32 | position}; }
  SORTIE_DEVICE u32 position() const { return u32(bits); }
  SORTIE_DEVICE bool operator<(Ranked other) const { return bits < other.bits; }
  SORTIE_DEVICE Ranked of_lane_xor(u32 mask) const { return {warp_read_xor(bits, mask)}; }
};

// Three words, so that a tile of them fits shared memory.
template <>
struct Ranked<u64> {
  u32 high;
  u32 low;
  u32 place;

  static SORTIE_DEVICE Ranked of(u64 key, u32 position) {
    return {u32(key >> 32), u32(key), position};
  }
  SORTIE_DEVICE u32 position() const { return place; }
  SORTIE_DEVICE bool operator<(Ranked other) const {
    return (high < other.high) | ((high == other.high) & (Ranked<u32>::of(low, place) <
                                                          Ranked<u32>::of(other.low, other.place)));
  }
  SORTIE_DEVICE Ranked of_lane_xor(u32 mask) const {
    return {warp_read_xor(high, mask), warp_read_xor(low, mask), warp_read_xor(place, mask)};
  }
};

struct PutInOrder {
  template <class Item>
  SORTIE_DEVICE void operator()(Item& first, Item& second) const {
    const Item a = first;
    const Item b = second;
    const bool swap = b < a;
    first = swap ? b : a;
    second = swap ? a : b;
  }
};

template <class Key>
SORTIE_DEVICE Key of_lane_xor(Key key, u32 mask) {
  return warp_read_xor(key, mask);
}

template <class Key>
SORTIE_DEVICE Ranked<Key> of_lane_xor(Ranked<Key> item, u32 mask) {
  return item.of_lane_xor(mask);
}

// Sorts the items of a block's first kCount threads, one each. All its threads must call.
template <u32 kCount, class Item>
SORTIE_DEVICE Item sort_across(Item item, Item (&shared)[kCount]) {
  const u32 thread = thread_index();
  auto keep = [&](Item other, u32 merged, u32 mask) {
    const bool keeps_smaller = ((thread & mask) == 0) == ((thread & merged) == 0);
    item = (other < item) == keeps_smaller ? other : item;
  };
  SORTIE_UNROLL
  for (u32 merged = 2; merged <= kCount; merged *= 2) {
    SORTIE_UNROLL
    for (u32 mask = merged / 2; mask >= kWarp; mask /= 2) {
      if (thread < kCount) shared[thread] = item;
      block_sync();
      if (thread < kCount) keep(shared[thread ^ mask], merged, mask);
      block_sync();
    }
    if (thread >= kCount) continue;
    SORTIE_UNROLL
    for (u32 mask = smaller(merged, kWarp) / 2; mask > 0; mask /= 2)
      keep(of_lane_xor(item, mask), merged, mask);
  }
  return item;
}

template <class Key>
struct SortShort : BitonicTiling {
  using Item = Ranked<Key>;

  // The input and output may be the same buffers. A block may have fewer threads than kThreads,
  // and then gets the same part of Shared.
  struct Args {
    MaskedKeys keys;
    void* keys_out;      // null to drop the keys
    const void* values;  // null for each row's position
    slot32 value_width;  // 0 without values
    void* values_out;
    Segments segments;
    slot32 group_bits;  // a segment has 2^group_bits threads
  };
  struct Shared {
    Item items[kTile];
  };

  static SORTIE_DEVICE void load(const Args& a, Range segment, u32 member, Item (&items)[kItems]) {
    const u32 group = 1u << a.group_bits;
    const u32 rows = segment.end - segment.begin;
    if (a.values != nullptr && member * kItems < rows) {
      prefetch(static_cast<const u8*>(a.values) +
               u64{segment.begin + member * kItems} * a.value_width);
    }
    with_width<sizeof(Key) == 8 ? 8 : 1>(a.keys.width, [&](auto zero) {
      using T = decltype(zero);
      T keys[kItems];
      load_strided(a.keys.template as<T>() + segment.begin, member, group, rows, zero, keys);
      a.keys.apply(keys);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 position = member + j * group;
        items[j] = Item::of(position < rows ? Key(keys[j]) : ~Key{0}, position);
      }
    });
  }

  // Compares each item with one of the thread `mask` away: the same item, or its mirror image.
  template <bool kMirror>
  static SORTIE_DEVICE void exchange(Shared& s, u32 mask, Item (&items)[kItems]) {
    const u32 thread = thread_index();
    const bool keeps_smaller = thread < (thread ^ mask);
    Item others[kItems];
    if (mask < kWarp) {
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) others[j] = items[j].of_lane_xor(mask);
    } else {
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) s.items[j * thread_count() + thread] = items[j];
      block_sync();
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) others[j] = s.items[j * thread_count() + (thread ^ mask)];
      block_sync();
    }
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const Item other = others[kMirror ? kItems - 1 - j : j];
      items[j] = (other < items[j]) == keeps_smaller ? other : items[j];
    }
  }

  static SORTIE_DEVICE void sort(Shared& s, u32 group, Item (&items)[kItems]) {
    Network<kItems>::sort(items, PutInOrder{});
    for (u32 merged = 2; merged <= group; merged *= 2) {
      exchange<true>(s, merged - 1, items);
      for (u32 mask = merged / 4; mask > 0; mask /= 2) exchange<false>(s, mask, items);
      SORTIE_UNROLL
      for (u32 distance = kItems / 2; distance > 0; distance /= 2) {
        SORTIE_UNROLL
        for (u32 j = 0; j < kItems; j++) {
          if ((j & distance) == 0) PutInOrder{}(items[j], items[j + distance]);
        }
      }
    }
  }

  static constexpr u32 kNowhere = ~0u;

  static SORTIE_DEVICE void move(const void* in, void* out, u32 width, const u32 (&from)[kItems],
                                 const u32 (&to)[kItems]) {
    with_width(width, [&](auto zero) {
      using T = decltype(zero);
      T moved[kItems];
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        moved[j] =
            in != nullptr && to[j] != kNowhere ? static_cast<const T*>(in)[from[j]] : T(from[j]);
      }
      if (in == out) block_sync();
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        if (to[j] != kNowhere) static_cast<T*>(out)[to[j]] = moved[j];
      }
    });
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 thread = thread_index();
    const u32 group = 1u << a.group_bits;
    const u32 index = block_index() * (thread_count() >> a.group_bits) + (thread >> a.group_bits);
    const Range segment = index < a.segments.count ? a.segments.at(index) : Range{};
    Item items[kItems];
    load(a, segment, thread & (group - 1), items);
    sort(s, group, items);

    // Deal the places out again, so that neighbouring threads write neighbouring rows.
    struct Positions {
      u16 of[kItems];
    } __attribute__((aligned(16))) sorted;
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) sorted.of[j] = u16(items[j].position());
    Positions* positions = reinterpret_cast<Positions*>(&s);
    Range* segments = reinterpret_cast<Range*>(positions + thread_count());
    positions[thread] = sorted;
    segments[thread] = segment;
    block_sync();
    u32 from[kItems];
    u32 to[kItems];
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 place = j * thread_count() + thread;
      const Range owner = segments[place / kItems];
      const u32 row = owner.begin + (place & (group * kItems - 1));
      from[j] = owner.begin + positions[place / kItems].of[place % kItems];
      to[j] = row < owner.end ? row : kNowhere;
    }
    if (a.keys_out != nullptr) move(a.keys.data, a.keys_out, a.keys.width, from, to);
    if (a.value_width != 0) move(a.values, a.values_out, a.value_width, from, to);
  }
};
