// Puts numbers in equal bins, and measures groups of rows by id.
#pragma once

#include "common.cuh"

template <class To, class From>
SORTIE_DEVICE To reinterpreted(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// The keys must be ascending, so that only signed integers have a flip.
SORTIE_DEVICE double number_at(const Keys& keys, u32 index) {
  u64 bits = 0;
  with_width(keys.width, [&](auto zero) { bits = keys.as<decltype(zero)>()[index]; });
  if (keys.order.infinity != 0) {
    return keys.width == 4 ? reinterpreted<float>(u32(bits)) : reinterpreted<double>(bits);
  }
  const u64 sign = keys.order.flip;
  return sign == 0 ? double(bits) : double(static_cast<long long>((bits ^ sign) - sign));
}

struct FindFiniteRange : StreamingTiling {
  struct Args {
    Keys keys;
    slot32 count;
    u64* range;  // zeroed: the inverse of the least ordered double, and then the greatest
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const KeyOrder of_doubles = {0, u64{0x7ff} << 52};
    u64 inverted_least = 0;
    u64 greatest = 0;
    for (u32 i = grid_index(); i < a.count; i += grid_size()) {
      const u64 bits = reinterpreted<u64>(number_at(a.keys, i));
      if ((bits & of_doubles.infinity) == of_doubles.infinity) continue;
      inverted_least = larger(inverted_least, ~of_doubles.of(bits));
      greatest = larger(greatest, of_doubles.of(bits));
    }
    publish_max(&a.range[0], inverted_least);
    publish_max(&a.range[1], greatest);
  }
};

// Rounds each step as BinAxis.java does, for which the build turns fused multiply-add off.
struct AssignBins : RowTiling {
  struct Args {
    Keys keys;
    slot32 count;
    slot32 bins;
    double min;
    double max;
    double scale;
    slot32 refine;  // whether to subdivide the bins that the ids name
    u32* ids;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 i = grid_index();
    if (i >= a.count) return;
    const double key = number_at(a.keys, i);
    const double place = (0.5 * key - 0.5 * a.min) * a.scale;
    const u32 bin = key <= a.min ? 0 : key < a.max && place < a.bins ? u32(place) : a.bins - 1;
    a.ids[i] = (a.refine ? a.ids[i] * a.bins : 0) + bin;
  }
};

// Given the rows in the order of their ids, finds where each id's rows end.
struct FindEnds : RowTiling {
  struct Args {
    const u32* ids;
    const u32* rows;  // null if the ids are in order themselves
    slot32 count;
    slot32 id_count;
    u32* ends;
    u32* counts;  // null if they are not wanted
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 id = grid_index();
    if (id >= a.id_count) return;
    auto id_at = [&](u32 i) { return a.ids[a.rows == nullptr ? i : a.rows[i]]; };
    const u32 end = first_failing(0, a.count, [&](u32 i) { return id_at(i) <= id; });
    a.ends[id] = end;
    if (a.counts != nullptr) {
      a.counts[id] = first_failing_near(0, end, [&](u32 i) { return id_at(end - 1 - i) == id; });
    }
  }
};
