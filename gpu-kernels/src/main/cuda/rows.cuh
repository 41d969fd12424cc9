// Measures and builds Spark's rows, whose layout Java's RowBuilder specifies.
#pragma once

#include "columns.cuh"

SORTIE_DEVICE u32 in_whole_words(u32 bytes) { return (bytes + 7) & ~7u; }

struct MeasureRows : RowTiling {
  struct Args {
    Columns columns;
    slot32 rows;
    slot32 least_bytes;
    u32* sizes;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 row = grid_index();
    if (row >= a.rows) return;
    u32 bytes = a.least_bytes;
    for (u32 c = 0; c < a.columns.count; c++) {
      const Column& column = a.columns.list[c];
      if (column.width == kVariableWidth) bytes += in_whole_words(column.binary(row).length);
    }
    a.sizes[row] = bytes;
  }
};

// For the running sum of the rows' sizes in a given order. It wraps at 32 bits.
struct RowEndArgs {
  const u32* sizes;
  const u32* order;
  slot32 rows;
  slot32 most_bytes;  // a larger row counts as this
  u32* share_bytes;
  u32* ends;

  SORTIE_DEVICE u32 size(u32 i) const { return smaller<u32>(sizes[order[i]], most_bytes); }
  SORTIE_DEVICE Range share(u32 unit) const {
    return share_of(rows, block_index(), block_count(), unit);
  }
};

struct SumRowSizes : Tiling<256, 4> {
  using Args = RowEndArgs;
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    const Range mine = a.share(kTile);
    u32 bytes = 0;
    for (u32 i = mine.begin + thread_index(); i < mine.end; i += kThreads) bytes += a.size(i);
    const u32 total = sum(bytes).total;
    if (thread_index() == 0) a.share_bytes[block_index()] = total;
  }
};

// Takes the same grid as SumRowSizes, which need not run if that has one block.
struct FindRowEnds : Tiling<256, 4> {
  using Args = RowEndArgs;
  using Shared = BlockSum<kThreads>;

  static SORTIE_DEVICE void run(const Args& a, Shared& sum) {
    const Range mine = a.share(kTile);
    u32 done = block_index() == 0 ? 0 : sum.total_of(a.share_bytes, block_index());
    for (u32 tile = mine.begin; tile < mine.end; tile += kTile) {
      const u32 first = tile + thread_index() * kItems;
      u32 ends[kItems];
      u32 bytes = 0;
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        if (first + j < mine.end) bytes += a.size(first + j);
        ends[j] = bytes;
      }
      const Sums sums = sum.reusably(bytes);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        if (first + j < mine.end) a.ends[first + j] = done + sums.before + ends[j];
      }
      done += sums.total;
    }
  }
};

SORTIE_DEVICE u32 start_of(const u32* ends, u32 index) { return index == 0 ? 0 : ends[index - 1]; }

// One thread cuts rows into pieces that fit the transfer buffer, with 4 bytes more for each row's
// end. It starts from the last row, so that the piece which stays in the buffer is a full one.
struct CutPieces : Tiling<kWarp, 1> {
  struct PieceStart {
    u32 row;
    u32 byte;
  };
  struct Args {
    const u32* ends;
    slot32 rows;
    u64 buffer_bytes;
    PieceStart* pieces;
    slot32 most_pieces;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    if (thread_index() != 0) return;
    for (u32 piece = 0, to = a.rows; to > 0 && piece < a.most_pieces; piece++) {
      const u32 end = a.ends[to - 1];
      to = first_failing(0, to - 1, [&](u32 i) {
        return end - start_of(a.ends, i) + u64{sizeof(u32)} * (to - i) > a.buffer_bytes;
      });
      a.pieces[piece] = {to, start_of(a.ends, to)};
    }
  }
};

// Builds one piece. Some lanes share each row, and write neighbouring words of it.
struct BuildRows : RowTiling {
  struct Args {
    Columns columns;
    const u32* order;
    const u32* ends;
    Range piece;
    slot32 lanes;  // to a row; a power of two
    u32* ends_out;
    u64* out;
  };
  using Shared = NoShared;

  // Writes the shortest big-endian two's complement, and returns its length.
  static SORTIE_DEVICE u32 write_wide_decimal(u64 low, u64 high, u64* out) {
    const u64 sign = 0 - (high >> 63);
    const u32 sign_bits = high != sign  ? leading_zeros(high ^ sign)
                          : low != sign ? 64 + leading_zeros(low ^ sign)
                                        : 128;
    const u32 dropped = (sign_bits - 1) & ~7u;
    out[0] = reverse_bytes(dropped >= 64 ? low << (dropped - 64)
                                         : high << dropped | low >> 1 >> (63 - dropped));
    out[1] = dropped >= 64 ? 0 : reverse_bytes(low << dropped);
    return kWideDecimalBytes - dropped / 8;
  }

  static SORTIE_DEVICE u64 null_bits(Columns columns, u32 word, u32 row) {
    u64 bits = 0;
    for (u32 c = 64 * word; c < smaller<u32>(columns.count, 64 * word + 64); c++) {
      bits |= u64{!columns.list[c].is_valid(row)} << (c % 64);
    }
    return bits;
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 index = block_index() * (kThreads / a.lanes) + thread_index() / a.lanes;
    const u32 lane = thread_index() % a.lanes;
    const u32 place = a.piece.begin + index;
    if (place >= a.piece.end) return;
    const u32 row = a.order[place];
    const u32 origin = start_of(a.ends, a.piece.begin);
    if (lane == 0) a.ends_out[index] = a.ends[place] - origin;
    u64* out = a.out + (start_of(a.ends, place) - origin) / 8;

    const u32 null_words = divide_up(a.columns.count, 64);
    u32 next_word = null_words + a.columns.count;
    for (u32 word = lane; word < next_word; word += a.lanes) {
      if (word < null_words) {
        out[word] = null_bits(a.columns, word, row);
        continue;
      }
      const Column& column = a.columns.list[word - null_words];
      if (column.width != kVariableWidth && column.width != kWideDecimalBytes) {
        out[word] = column.is_valid(row) ? column.number(row, 0) : 0;
      }
    }
    for (u32 c = 0; c < a.columns.count; c++) {
      const Column& column = a.columns.list[c];
      const u64 offset = u64{8 * next_word} << 32;
      if (column.width == kVariableWidth) {
        const BinarySpan binary = column.binary(row);
        const u8* bytes = column.values + binary.start;
        if (lane == 0) out[null_words + c] = column.is_valid(row) ? offset | binary.length : 0;
        for (u32 at = 8 * lane; at < binary.length; at += 8 * a.lanes) {
          out[next_word + at / 8] = load_bytes(bytes + at, binary.length - at);
        }
        next_word += divide_up(binary.length, 8);
      } else if (column.width == kWideDecimalBytes) {
        if (lane == 0) {
          const u64 valid = 0 - u64{column.is_valid(row)};
          const u32 length = write_wide_decimal(column.number(row, 0) & valid,
                                                column.number(row, 1) & valid, out + next_word);
          out[null_words + c] = offset | (length & valid);
        }
        next_word += kWideDecimalBytes / 8;
      }
    }
  }
};
