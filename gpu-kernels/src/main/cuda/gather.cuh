// Moves the rows of Arrow's buffers into a given order. One launch serves all the buffers of its
// kind, with as many blocks for each.
#pragma once

#include "common.cuh"

struct Wide {
  u64 halves[2];
} __attribute__((aligned(16)));

template <class Buffer>
struct GatherArgs {
  const Buffer* buffers;
  slot32 buffer_count;
  const u32* rows;
  slot32 count;

  SORTIE_DEVICE u32 parts() const { return block_count() / buffer_count; }
  SORTIE_DEVICE u32 part() const { return block_index() % parts(); }
  SORTIE_DEVICE Buffer buffer() const { return buffers[block_index() / parts()]; }
  SORTIE_DEVICE Range share(u32 unit) const { return share_of(count, part(), parts(), unit); }
};

struct GatherFixed : Tiling<256, 4> {
  struct Buffer {
    const void* in;
    void* out;
    slot32 width;  // 0 for validity bits
  };
  using Args = GatherArgs<Buffer>;
  using Shared = NoShared;

  template <class T>
  static SORTIE_DEVICE void gather(const Args& a, Buffer buffer, Range mine) {
    for (u32 first = mine.begin + thread_index(); first < mine.end; first += kTile) {
      u32 rows[kItems];
      load_strided(a.rows, first, kThreads, mine.end, 0u, rows);
      T values[kItems];
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) values[j] = static_cast<const T*>(buffer.in)[rows[j]];
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 i = first + j * kThreads;
        if (i < mine.end) static_cast<T*>(buffer.out)[i] = values[j];
      }
    }
  }

  // Writes whole 64-bit words.
  static SORTIE_DEVICE void gather_bits(const Args& a, Buffer buffer, Range mine) {
    if (mine.begin == mine.end) return;
    const u8* in = static_cast<const u8*>(buffer.in);
    for (u32 i = mine.begin + thread_index(); i < divide_up(mine.end, 64) * 64; i += kThreads) {
      const u32 bits = warp_ballot(i < mine.end && (in[a.rows[i] / 8] >> (a.rows[i] % 8) & 1));
      if (lane_index() == 0) static_cast<u32*>(buffer.out)[i / kWarp] = bits;
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const Buffer buffer = a.buffer();
    const Range mine = a.share(kTile);
    if (buffer.width == 0) return gather_bits(a, buffer, mine);
    if (buffer.width == 16) return gather<Wide>(a, buffer, mine);
    with_width(buffer.width, [&](auto zero) { gather<decltype(zero)>(a, buffer, mine); });
  }
};

// The new offsets begin where the old ones did. Both `in` and `out` are the first row's bytes.
struct VariableColumn {
  const u32* offsets;
  const u8* in;
  u32* offsets_out;
  u8* out;
  u32* part_bytes;
  u32* total_bytes;

  SORTIE_DEVICE u32 length(u32 row) const { return offsets[row + 1] - offsets[row]; }
};

struct SumLengths : Tiling<256, 4> {
  using Args = GatherArgs<VariableColumn>;
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    const VariableColumn column = a.buffer();
    const Range mine = a.share(kTile);
    u32 bytes = 0;
    for (u32 i = mine.begin + thread_index(); i < mine.end; i += kThreads) {
      bytes += column.length(a.rows[i]);
    }
    const u32 total = sum(bytes).total;
    if (thread_index() == 0) column.part_bytes[a.part()] = total;
  }
};

// Takes the same grid as SumLengths, which need not run if each column has one block.
struct GatherOffsets : Tiling<256, 4> {
  using Args = GatherArgs<VariableColumn>;
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    const VariableColumn column = a.buffer();
    const Range mine = a.share(kTile);
    const u32 origin = column.offsets[0];
    u32 offset = origin + (a.part() == 0 ? 0 : sum.total_of(column.part_bytes, a.part()));
    for (u32 tile = mine.begin; tile < mine.end; tile += kTile) {
      const u32 first = tile + thread_index() * kItems;
      u32 lengths[kItems];
      u32 bytes = 0;
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        lengths[j] = first + j < mine.end ? column.length(a.rows[first + j]) : 0;
        bytes += lengths[j];
      }
      const Sums sums = sum.reusably(bytes);
      u32 at = offset + sums.before;
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        if (first + j < mine.end) column.offsets_out[first + j] = at;
        at += lengths[j];
      }
      offset += sums.total;
    }
    if (a.part() == a.parts() - 1 && thread_index() == 0) {
      column.offsets_out[a.count] = offset;
      *column.total_bytes = offset - origin;
    }
  }
};

// Each thread fills 16 bytes of the output at a time, so the work is even whatever the lengths.
struct GatherBytes : Tiling<256, sizeof(Wide)> {
  using Args = GatherArgs<VariableColumn>;
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const VariableColumn column = a.buffer();
    const u32 origin = column.offsets[0];
    const Range mine = share_of(*column.total_bytes, a.part(), a.parts(), kTile);
    u32 i = 0;
    for (u32 first = mine.begin + thread_index() * kItems; first < mine.end; first += kTile) {
      Wide bytes = {};
      u32 row_end = 0;
      u32 to_source = 0;
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 at = first + j;
        if (at >= mine.end) break;
        if (at >= row_end) {
          i = first_failing_near(
              i, a.count, [&](u32 row) { return column.offsets_out[row + 1] - origin <= at; });
          row_end = column.offsets_out[i + 1] - origin;
          to_source = column.offsets[a.rows[i]] - column.offsets_out[i];
        }
        bytes.halves[j / 8] |= u64{column.in[at + to_source]} << (8 * (j % 8));
      }
      *reinterpret_cast<Wide*>(column.out + first) = bytes;
    }
  }
};
