// Sorts segments into size classes, each of which has its own launch.
#pragma once

#include "common.cuh"
#include "digits.cuh"

// Class c holds segments of up to kShortest << c rows. The last class holds all longer ones.
constexpr u32 kShortest = BitonicTiling::kItems;
constexpr u32 kSizeClasses = 11;
constexpr u32 kLongClass = kSizeClasses - 1;
static_assert(kShortest << (kLongClass - 1) == BitonicTiling::kTile);

SORTIE_DEVICE u32 size_class(Range segment) {
  const u32 rows = segment.end - segment.begin;
  return rows <= kShortest ? 0 : smaller(kLongClass, highest_one((rows - 1) / kShortest) + 1);
}

// Given by a list, else by offsets, else by one length for all.
struct Segments {
  const Range* list;
  const u32* offsets;
  slot32 length;
  slot32 count;

  SORTIE_DEVICE Range at(u32 index) const {
    if (list != nullptr) return list[index];
    if (offsets != nullptr) return {offsets[index], offsets[index + 1]};
    return {index * length, (index + 1) * length};
  }
};

struct Census {
  static constexpr u32 kWords = kSizeClasses + 1;
  u32 words[kWords];  // the segments of each class, and then the rows of the long ones

  SORTIE_DEVICE void clear() {
    if (thread_index() < kWords) words[thread_index()] = 0;
  }

  SORTIE_DEVICE void add(Range segment) {
    const u32 of = size_class(segment);
    atomic_add(&words[of], 1);
    if (of == kLongClass) atomic_add(&words[kSizeClasses], segment.end - segment.begin);
  }

  SORTIE_DEVICE void add_to(Census& total) const {
    const u32 word = thread_index();
    if (word < kWords && words[word] != 0) atomic_add(&total.words[word], words[word]);
  }
};

struct CountSegments : StreamingTiling {
  struct Args {
    Segments segments;
    Census* census;  // zeroed
  };
  using Shared = Census;

  static SORTIE_DEVICE void run(const Args& a, Shared& census) {
    census.clear();
    block_sync();
    const u32 end = smaller<u32>(a.segments.count, (block_index() + 1) * kTile);
    for (u32 i = block_index() * kTile + thread_index(); i < end; i += kThreads) {
      census.add(a.segments.at(i));
    }
    block_sync();
    census.add_to(*a.census);
  }
};

// Lists the segments class by class.
struct GroupSegments : RowTiling {
  struct Args {
    Segments segments;
    u32* cursors;  // where each class begins in the list, a slot apart
    Range* list;
  };
  struct Shared {
    u32 places[kSizeClasses];
  };

  static SORTIE_DEVICE void run(const Args& a, Shared& s) {
    const u32 thread = thread_index();
    if (thread < kSizeClasses) s.places[thread] = 0;
    block_sync();
    const bool present = grid_index() < a.segments.count;
    const Range segment = present ? a.segments.at(grid_index()) : Range{};
    const u32 rank = present ? atomic_add(&s.places[size_class(segment)], 1) : 0;
    block_sync();
    if (thread < kSizeClasses && s.places[thread] != 0) {
      s.places[thread] = atomic_add(&a.cursors[2 * thread], s.places[thread]);
    }
    block_sync();
    if (present) a.list[s.places[size_class(segment)] + rank] = segment;
  }
};

// Cuts long segments into tiles, with a warp for each segment.
struct PlanTiles : RowTiling {
  static constexpr u32 kTile = kThreads / kWarp;
  struct Args {
    Segments segments;
    slot32 tile_size;
    u32* cursor;
    Tile* tiles;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 index = grid_index() / kWarp;
    if (index >= a.segments.count) return;
    const Range segment = a.segments.at(index);
    const u32 count = divide_up(segment.end - segment.begin, a.tile_size);
    const u32 first = warp_read(lane_index() == 0 ? atomic_add(a.cursor, count) : 0, 0);
    for (u32 tile = lane_index(); tile < count; tile += kWarp) {
      const u32 begin = segment.begin + tile * a.tile_size;
      a.tiles[first + tile] = {begin, smaller<u32>(a.tile_size, segment.end - begin), index,
                               segment.begin};
    }
  }
};
