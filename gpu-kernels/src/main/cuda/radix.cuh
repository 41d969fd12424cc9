// A stable least-significant-digit radix sort with one launch per digit, after Adinets and
// Merrill's Onesweep (arXiv 2206.01784). It sorts one array, or many long segments at once.
#pragma once

#include "common.cuh"
#include "digits.cuh"

// What a tile tells later ones about one digit value: two flags, and a count of 30 bits.
//
//   00 ...     nothing yet
//   01 count   the rows of this tile alone
//   10 index   where in the output the rows of the next tile begin
namespace look_back {
constexpr u32 kOwn = 1u << 30;
constexpr u32 kFinal = 2u << 30;
constexpr u32 kCount = kOwn - 1;

// Tiles take their numbers from a counter, so every tile that is awaited has already started.
SORTIE_DEVICE u32 sum_before(const u32* states, u32 tile) {
  u32 sum = 0;
  while (true) {
    u32 window[kLookBackWindow];
    SORTIE_UNROLL
    for (u32 j = 0; j < kLookBackWindow; j++) {
      window[j] = j < tile ? load_relaxed(states + (tile - 1 - j) * kDigitValues) : 0;
    }
    SORTIE_UNROLL
    for (u32 j = 0; j < kLookBackWindow; j++) {
      if (window[j] == 0) break;
      sum += window[j] & kCount;
      if (window[j] >= kFinal) return sum;
      tile--;
    }
  }
}
}  // namespace look_back

// Where a pass finds a row's digit. Floating-point keys are kept bit for bit, which costs working
// out their order at every use. Listed digits are an array of bytes beside the keys.
enum Digits { kOfIntegers, kOfFloats, kListed };

// Moves every row to its place by one digit.
template <class Key, class Value, Digits kDigits>
struct RadixPass : RadixTiling<sizeof(Key) + kBytesOf<Value>> {
  using Tuned = RadixTiling<sizeof(Key) + kBytesOf<Value>>;
  using Tuned::kItems;
  using Tuned::kThreads;
  using Tuned::kTile;
  static constexpr u32 kWarps = kThreads / kWarp;
  static constexpr bool kFloat = kDigits == kOfFloats;
  static constexpr bool kKeepsDigits = kDigits != kOfIntegers;
  static constexpr bool kPairs = kBytesOf<Value> != 0;
  // Only a sort that returns positions may change its keys on the way.
  static constexpr bool kMayRecode = kBytesOf<Value> == 4 && kDigits == kOfIntegers;

  struct Args {
    Keys keys;
    slot32 recode;  // whether to replace each key by its ordered bits from load_shift up
    slot32 load_shift;
    const Value* values;  // null for each row's position
    void* keys_out;       // null to drop the keys
    slot32 out_width;
    slot32 store_shift;  // applies when the keys leave narrower than Key
    Value* values_out;
    const u8* listed_digits;
    slot32 ahead;  // which later tile to prefetch, or 0
    slot32 shift;
    slot32 mask;
    Tiles tiles;
    const u32* counts;  // of this digit, in the first segment
    slot32 counts_stride;
    u32* ticket;
    u32* states;       // [tile][value], zeroed
    u32* next_states;  // zeroed here for the next pass
  };
  // The places in the tile of one digit value's rows, and how far from those they go.
  struct alignas(8) Stretch {
    u16 begin;
    u16 end;
    u32 move;
  };
  struct Shared {
    Key keys[kTile];
    Value values[kPairs ? kTile : 1];
    u32 places[kWarps][kDigitValues];  // each warp's counts, and then its next place in the tile
    Stretch stretches[kDigitValues];
    Stretch long_stretches[kTile / kLongStretch];
    u32 long_count;
    BlockSum<kDigitValues> sum;
    u32 tile;
    u32 shift;
  };

  struct Digit {
    KeyOrder order;
    u32 shift;
    u32 mask;
    u32 flip;

    SORTIE_DEVICE u32 operator()(Key key) const {
      if constexpr (kFloat) return u32(order.of_float(key) >> shift) & mask;
      return (u32(key >> shift) & mask) ^ flip;
    }
  };

  // Places past the tile's end get the last digit value, so they rank after all of its rows.
  static SORTIE_DEVICE void load_keys(const Args& a, Tile tile, u32 first, Key (&keys)[kItems]) {
    if constexpr (kMayRecode) {
      if (a.recode) {
        constexpr u32 kNarrowestWidth = sizeof(Key) == 8 ? 8 : 1;
        return with_width<kNarrowestWidth>(a.keys.width, [&](auto zero) {
          using T = decltype(zero);
          T raw[kItems];
          load_strided(a.keys.template as<T>() + tile.begin, first, kWarp, tile.count, zero, raw);
          SORTIE_UNROLL
          for (u32 j = 0; j < kItems; j++) {
            keys[j] = first + j * kWarp < tile.count ? Key(a.keys.order.of(raw[j]) >> a.load_shift)
                                                     : ~Key{0};
          }
        });
      }
    }
    with_key_width<Key>(kFloat ? sizeof(Key) : a.keys.width, [&](auto zero) {
      load_strided(a.keys.template as<decltype(zero)>() + tile.begin, first, kWarp, tile.count,
                   Key(~a.keys.order.flip), keys);
    });
  }

  static SORTIE_DEVICE void load_values(const Args& a, Tile tile, u32 first,
                                        Value (&values)[kItems]) {
    if (a.values != nullptr) {
      return load_strided(a.values + tile.begin, first, kWarp, tile.count, Value{}, values);
    }
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) values[j] = tile.begin + first + j * kWarp;
  }

  template <class DigitOf>
  static SORTIE_DEVICE void pack(u32 (&packed)[(kItems + 3) / 4], DigitOf digit_of) {
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++)
      packed[j / 4] = (j % 4 == 0 ? 0 : packed[j / 4]) | digit_of(j) << (j % 4 * 8);
  }

  static SORTIE_DEVICE void prefetch_values(const Args& a, Tile tile) {
    if (a.values == nullptr) return;
    prefetch_rows<kThreads>(a.values, kBytesOf<Value>, {tile.begin, tile.begin + tile.count});
  }

  // Keeps the memory busy while blocks that started together all rank.
  static SORTIE_DEVICE void prefetch_tile(const Args& a, u32 index) {
    if (index >= block_count()) return;
    const Tile tile = a.tiles.at(index, kTile);
    const Range rows = {tile.begin, tile.begin + tile.count};
    prefetch_rows<kThreads>(a.keys.data, a.keys.width, rows);
    prefetch_values(a, tile);
    if constexpr (kDigits == kListed) prefetch_rows<kThreads>(a.listed_digits, 1, rows);
  }

  // A pass is limited by the cache's requests, one for each line that a store touches. So a warp
  // takes one digit value at a time, and lines its lanes up with the output.
  template <class T, u32 kStride>
  static SORTIE_DEVICE void store_stretch(const Args& a, Shared& s, Stretch rows, u32 count) {
    const u32 shift = sizeof(T) < sizeof(Key) ? a.store_shift : 0;
    const int end = smaller<u32>(rows.end, count);
    // Each long stretch starts at another warp, or the last warps would have nothing to store.
    const u32 turn = kStride == kWarp ? 0 : rows.begin / kWarp * kWarp;
    const u32 mine = (thread_index() - turn) % kStride;
    const int first = rows.begin - (rows.begin + rows.move) % kWarp + mine;
    SORTIE_NO_UNROLL
    for (int place = first; place < end; place += kStride) {
      if (place < rows.begin) continue;
      const u32 to = place + rows.move;
      if (!kPairs || a.keys_out != nullptr)
        static_cast<T*>(a.keys_out)[to] = T(s.keys[place] >> shift);
      if constexpr (kPairs) a.values_out[to] = s.values[place];
    }
  }

  static SORTIE_DEVICE void store(const Args& a, Shared& s, u32 count) {
    auto store_as = [&](auto zero) {
      using T = decltype(zero);
      for (u32 value = warp_index(); value < kDigitValues; value += kWarps) {
        store_stretch<T, kWarp>(a, s, s.stretches[value], count);
      }
      for (u32 i = 0; i < s.long_count; i++) {
        store_stretch<T, kThreads>(a, s, s.long_stretches[i], count);
      }
    };
    if constexpr (kMayRecode && sizeof(Key) == 8) {
      with_width<4>(a.out_width, store_as);
    } else {
      with_key_width<Key>(kFloat ? sizeof(Key) : a.out_width, store_as);
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 thread = thread_index();
    u32* const places = s.places[warp_index()];
    if (thread == 0) {
      s.tile = atomic_add(a.ticket, 1);
      s.shift = kKeepsDigits ? 0 : a.shift;
      s.long_count = 0;
    }
    SORTIE_UNROLL
    for (u32 i = 0; i < kDigitValues; i += kWarp) places[i + lane_index()] = 0;
    block_sync();
    const u32 index = s.tile;
    const Tile tile = a.tiles.at(index, kTile);
    if (tile.count == 0) return;

    const u32 first = warp_index() * (kItems * kWarp) + lane_index();
    const u32 flip = a.recode ? 0 : u32(a.keys.order.flip >> a.shift) & a.mask;
    Digit digit = {a.keys.order, a.shift, a.mask, flip};
    Key keys[kItems];
    [[maybe_unused]] Value values[kItems];
    // Digits that are dear to find are kept, four to a register.
    [[maybe_unused]] u32 kept[(kItems + 3) / 4];
    if constexpr (kDigits == kListed) {
      u32 listed[kItems];
      load_strided(a.listed_digits + tile.begin, first, kWarp, tile.count, u32{a.mask}, listed);
      pack(kept, [&](u32 j) { return listed[j]; });
    }
    load_keys(a, tile, first, keys);
    if constexpr (kPairs && !kKeepsDigits) load_values(a, tile, first, values);
    if constexpr (kPairs && kKeepsDigits) prefetch_values(a, tile);
    if constexpr (kFloat) {
      const int left = int(tile.count - first);
      pack(kept, [&](u32 j) { return int(j * kWarp) < left ? digit(keys[j]) : a.mask; });
      digit.shift = 0;
    }
    auto digit_of = [&](u32 j) -> u32 {
      if constexpr (kKeepsDigits) return u8(kept[j / 4] >> digit.shift >> (j % 4 * 8));
      return digit(keys[j]);
    };

    // Count first, so that later tiles learn the counts while this one ranks.
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) atomic_add(&places[digit_of(j)], 1);
    block_sync();

    // Only now are there registers for them.
    if constexpr (kPairs && kKeepsDigits) load_values(a, tile, first, values);

    // From here on, thread d also speaks for digit value d.
    const bool speaks = thread < kDigitValues;
    const bool leads = tile.begin == tile.segment_begin;
    const u32 state = index * kDigitValues + thread;
    u32 count = 0;
    if (speaks) {
      SORTIE_UNROLL
      for (u32 warp = 0; warp < kWarps; warp++) count += s.places[warp][thread];
      if (!leads) store_relaxed(a.states + state, look_back::kOwn | count);
      a.next_states[state] = 0;
    }
    u32 target = 0;
    if (leads) {
      const u32* counts = a.counts + u64{tile.segment} * a.counts_stride;
      target = tile.begin + s.sum.reusably(speaks ? counts[thread] : 0).before;
      if (speaks) store_relaxed(a.states + state, look_back::kFinal | (target + count));
    }
    const u32 start = s.sum(count).before;
    if (speaks) {
      u32 place = start;
      SORTIE_UNROLL
      for (u32 warp = 0; warp < kWarps; warp++) {
        const u32 warp_count = s.places[warp][thread];
        s.places[warp][thread] = place;
        place += warp_count;
      }
    }
    block_sync();

    if (a.ahead != 0) prefetch_tile(a, index + a.ahead);

    // Left to itself, the compiler keeps every digit from the count, and runs out of registers.
    digit.shift = s.shift;

    // The last of the lanes that share a digit value takes places for them all.
    const u32 up_to_mine = lanes_up_to_mine();
    SORTIE_UNROLL
    for (u32 j = 0; j < kItems; j++) {
      const u32 value = digit_of(j);
      const u32 peers = warp_peers<kDigitBits>(value);
      const u32 rank = count_ones(peers & up_to_mine);
      const u32 last = highest_one(peers);
      u32 base = 0;
      if (lane_index() == last) base = atomic_add(&places[value], rank);
      const u32 place = warp_read(base, last) + rank - 1;
      s.keys[place] = keys[j];
      if constexpr (kPairs) s.values[place] = values[j];
    }

    if (speaks) {
      if (!leads) {
        target = look_back::sum_before(a.states + thread, index);
        store_relaxed(a.states + state, look_back::kFinal | (target + count));
      }
      const Stretch rows = {u16(start), u16(start + count), target - start};
      if (count >= kLongStretch) s.long_stretches[atomic_add(&s.long_count, 1)] = rows;
      s.stretches[thread] = count >= kLongStretch ? Stretch{} : rows;
    }
    block_sync();
    store(a, s, tile.count);
  }
};
