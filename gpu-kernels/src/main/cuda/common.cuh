// Keys, searches and scans that several kernels share.
#pragma once

#include "tuning.cuh"
#include "types.cuh"

struct NoShared {};
struct NoValue {};

template <class T>
constexpr u32 kBytesOf = sizeof(T);
template <>
constexpr u32 kBytesOf<NoValue> = 0;

struct Range {
  u32 begin;
  u32 end;
} __attribute__((aligned(8)));

template <class T>
SORTIE_DEVICE T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SORTIE_DEVICE T larger(T a, T b) {
  return a < b ? b : a;
}

SORTIE_DEVICE u32 lane_index() { return thread_index() % kWarp; }
SORTIE_DEVICE u32 warp_index() { return thread_index() / kWarp; }
SORTIE_DEVICE u32 lanes_up_to_mine() { return (2u << lane_index()) - 1; }
SORTIE_DEVICE u32 grid_index() { return block_index() * thread_count() + thread_index(); }
SORTIE_DEVICE u32 grid_size() { return block_count() * thread_count(); }
SORTIE_DEVICE u32 divide_up(u32 a, u32 b) { return (a + b - 1) / b; }
SORTIE_DEVICE u32 scramble(u64 bits) { return u32(bits * 0x9e3779b97f4a7c15ull >> 32); }

// Maps a key's bits to an unsigned number that sorts as the key should.
struct KeyOrder {
  u64 flip;      // the sign bit of a signed integer; inverted as a whole for a descending order
  u64 infinity;  // of a floating-point type, or 0 for an integer

  template <class T>
  SORTIE_DEVICE T of_float(T bits) const {
    constexpr T kSign = T(T{1} << (8 * sizeof(T) - 1));
    if constexpr (sizeof(T) == 4) {
      const u32 canonical = canonical_float(bits);
      return canonical ^ (u32(int(canonical) >> 31) | kSign) ^ T(flip);
    }
    const T magnitude = bits & T(~kSign);
    const T ordered = magnitude > T(infinity) ? T(~T{0})
                      : bits > kSign          ? T(~bits)
                                              : T(bits | kSign);
    return ordered ^ T(flip);
  }

  template <class T>
  SORTIE_DEVICE T of(T bits) const {
    return sizeof(T) >= 4 && infinity != 0 ? of_float(bits) : T(bits ^ T(flip));
  }
};

// Calls `body` with a zero of the unsigned type that has `width` bytes, so that a loop inside it
// tests the width only once.
template <u32 kNarrowest = 1, u32 kWidest = 8, class Body>
SORTIE_DEVICE void with_width(u32 width, Body body) {
  if constexpr (kWidest == 8) {
    if (kNarrowest == 8 || width == 8) return body(u64{});
  }
  if constexpr (kNarrowest == 1) {
    if (width == 1) return body(u8{});
    if (width == 2) return body(u16{});
  }
  if constexpr (kNarrowest <= 4) body(u32{});
}

// Keys that are kept in registers as a Key have these widths in memory.
template <class Key, class Body>
SORTIE_DEVICE void with_key_width(u32 width, Body body) {
  with_width<sizeof(Key) == 8 ? 8 : 1, sizeof(Key)>(width, body);
}

struct Keys {
  const void* data;
  slot32 width;
  KeyOrder order;

  template <class T>
  SORTIE_DEVICE const T* as() const {
    return static_cast<const T*>(data);
  }

  SORTIE_DEVICE u64 ordered(u64 index) const {
    u64 key = 0;
    with_width(width, [&](auto zero) { key = order.of(as<decltype(zero)>()[index]); });
    return key;
  }
};

// Keys of which only some ordered bits count.
struct MaskedKeys : Keys {
  u64 mask;

  SORTIE_DEVICE u64 at(u64 index) const { return ordered(index) & mask; }

  // Does the same to keys as they were read.
  template <class T, u32 kItems>
  SORTIE_DEVICE void apply(T (&keys)[kItems]) const {
    if (sizeof(T) >= 4 && order.infinity != 0) {
      SORTIE_UNROLL
      for (T& key : keys) key = order.of_float(key) & T(mask);
    } else {
      SORTIE_UNROLL
      for (T& key : keys) key = (key ^ T(order.flip)) & T(mask);
    }
  }
};

// A number below the limit that looks random, even for consecutive seeds.
SORTIE_DEVICE u32 random_below(u32 limit, u32 seed) {
  const u64 mixed = scramble(seed + 1);
  return u32(u64{scramble(mixed * mixed >> 16)} * limit >> 32);
}

// A random row from one of some equal stretches of the rows.
SORTIE_DEVICE u32 row_in_stretch(u32 rows, u32 stretch, u32 stretches) {
  const u32 width = ~0u / stretches;
  return u32(u64{stretch * width + random_below(width, stretch)} * rows >> 32);
}

// A block starts to fetch a range of an array into the cache.
template <u32 kThreads>
SORTIE_DEVICE void prefetch_rows(const void* array, u32 width, Range rows) {
  const u8* const from = static_cast<const u8*>(array) + u64{rows.begin} * width;
  const u32 bytes = (rows.end - rows.begin) * width;
  SORTIE_NO_UNROLL
  for (u32 at = thread_index() * kFetchedBytes; at < bytes; at += kThreads * kFetchedBytes)
    prefetch(from + at);
}

// Reads items[j] from index first + j * stride, or makes it `padding` from `end` on.
template <class T, class Item, u32 kItems>
SORTIE_DEVICE void load_strided(const T* from, u32 first, u32 stride, u32 end, Item padding,
                                Item (&items)[kItems]) {
  const T* mine = from + first;
  const int left = int(end - first);
  SORTIE_UNROLL
  for (u32 j = 0; j < kItems; j++) {
    items[j] = int(j * stride) < left ? Item(mine[j * stride]) : padding;
  }
}

// The first index in [from, to) at which `holds` is false, or `to`. It must be true of a prefix.
template <class Predicate>
SORTIE_DEVICE u32 first_failing(u32 from, u32 to, Predicate holds) {
  while (from < to) {
    const u32 middle = from + (to - from) / 2;
    if (holds(middle)) {
      from = middle + 1;
    } else {
      to = middle;
    }
  }
  return from;
}

// The same, in time that grows with the logarithm of the answer's distance from `from`.
template <class Predicate>
SORTIE_DEVICE u32 first_failing_near(u32 from, u32 to, Predicate holds) {
  u32 step = 1;
  while (step <= to - from && holds(from + step - 1)) {
    from += step;
    step *= 2;
  }
  return first_failing(from, smaller(to, from + step - 1), holds);
}

// The same in fewer steps, by 1, 2, 4 or more neighbouring lanes with the same arguments. The whole
// warp calls.
template <class Predicate>
SORTIE_DEVICE u32 first_failing_together(u32 lanes, u32 from, u32 to, Predicate holds) {
  const u32 member = thread_index() & (lanes - 1);
  while (warp_ballot(from < to) != 0) {
    const u32 step = (to - from) / (lanes + 1) + 1;
    const u32 probe = from + (member + 1) * step - 1;
    const u32 votes = warp_ballot(probe < to && holds(probe)) >> (lane_index() - member);
    from += count_ones(votes << (kWarp - lanes)) * step;
    to = smaller(to, from + step - 1);
  }
  return from;
}

// The share of `count` items that one of `parts` takes, cut at multiples of `unit`.
SORTIE_DEVICE Range share_of(u32 count, u32 part, u32 parts, u32 unit) {
  const u64 size = u64{divide_up(divide_up(count, unit), parts)} * unit;
  return {u32(smaller<u64>(count, size * part)), u32(smaller<u64>(count, size * (part + 1)))};
}

SORTIE_DEVICE u32 warp_inclusive_sum(u32 value) {
  SORTIE_UNROLL
  for (u32 distance = 1; distance < kWarp; distance *= 2) {
    const u32 earlier = warp_read(value, (lane_index() - distance) % kWarp);
    if (lane_index() >= distance) value += earlier;
  }
  return value;
}

template <class Combine>
SORTIE_DEVICE u64 warp_reduce(u64 value, Combine combine) {
  SORTIE_UNROLL
  for (u32 mask = 1; mask < kWarp; mask *= 2) value = combine(value, warp_read_xor(value, mask));
  return value;
}

SORTIE_DEVICE void publish_max(u64* at, u64 value) {
  value = warp_reduce(value, [](u64 a, u64 b) { return larger(a, b); });
  if (lane_index() == 0 && value != 0) atomic_max(at, value);
}

SORTIE_DEVICE void publish_or(u64* at, u64 value) {
  value = warp_reduce(value, [](u64 a, u64 b) { return a | b; });
  if (lane_index() == 0 && value != 0) atomic_or(at, value);
}

struct Sums {
  u32 before;
  u32 total;
};

// Sums a value over the first kThreads threads. All of the block's threads must call it, and pass
// a barrier before they use the same BlockSum again.
template <u32 kThreads>
struct BlockSum {
  u32 warp_totals[kThreads / kWarp];

  SORTIE_DEVICE Sums operator()(u32 value) {
    const bool takes_part = thread_index() < kThreads;
    u32 inclusive = 0;
    if (takes_part) {
      inclusive = warp_inclusive_sum(value);
      if (lane_index() == kWarp - 1) warp_totals[warp_index()] = inclusive;
    }
    block_sync();
    Sums sums = {inclusive - value, 0};
    if (takes_part) {
      SORTIE_UNROLL
      for (u32 warp = 0; warp < kThreads / kWarp; warp++) {
        if (warp < warp_index()) sums.before += warp_totals[warp];
        sums.total += warp_totals[warp];
      }
    }
    return sums;
  }

  SORTIE_DEVICE Sums reusably(u32 value) {
    const Sums sums = (*this)(value);
    block_sync();
    return sums;
  }

  // Hands out consecutive places from `end` on, and moves that past them all.
  SORTIE_DEVICE u32 place(u32 size, u32& end) {
    const Sums sums = reusably(size);
    end += sums.total;
    return end - sums.total + sums.before;
  }

  SORTIE_DEVICE u32 total_of(const u32* values, u32 count) {
    u32 sum = 0;
    for (u32 i = thread_index(); i < count; i += kThreads) sum += values[i];
    return reusably(sum).total;
  }
};
