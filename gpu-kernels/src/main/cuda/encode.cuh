// Gathers rows into encoded blocks. CutBlocks says which rows each block has, PlanColumns finds how
// each of its columns packs, PlaceBlocks gives them their places, and EncodeColumns writes them.
#pragma once

#include "rows.cuh"

// Java's EncodedBlocks reads these. They are listed, and lie in the output, in any order.
struct BlockCut {
  u32 partition;
  u32 begin;  // among the grouped rows
  u32 rows;
  u32 row_bytes;
  u64 start;
  slot32 length;
};
static_assert(sizeof(BlockCut) == 32);

// A thread cuts each partition, as Java's BlockCuts does.
struct CutBlocks : Tiling<kWarp, 1> {
  static constexpr u32 kEvenedBlocks = 3;

  struct Args {
    const u32* partition_ends;
    slot32 partitions;
    const u32* order;
    const u32* sizes;
    const u32* row_ends;  // in which a row counts as at most `most_bytes` + 1
    slot32 most_rows;     // so few that their sum cannot wrap
    slot32 most_bytes;
    u32* count;  // zeroed; it also counts the cuts for which there is no room
    BlockCut* cuts;
    slot32 room;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 partition = grid_index();
    if (partition >= a.partitions) return;
    const u32 end = a.partition_ends[partition];
    for (u32 from = start_of(a.partition_ends, partition); from < end;) {
      const u32 before = start_of(a.row_ends, from);
      const u32 fitting =
          first_failing(from + 1, smaller(end, from + a.most_rows),
                        [&](u32 i) { return a.row_ends[i] - before <= a.most_bytes; }) -
          from;
      const u32 blocks = divide_up(end - from, fitting);
      const u32 rows = blocks <= kEvenedBlocks ? divide_up(end - from, blocks) : fitting;
      const u32 bytes = rows == 1 ? a.sizes[a.order[from]] : a.row_ends[from + rows - 1] - before;
      const u32 index = atomic_add(a.count, 1u);
      if (index < a.room) a.cuts[index] = {partition, from, rows, bytes, 0, 0};
      from += rows;
    }
  }
};

// How a column goes into every block.
struct Coding {
  slot32 encoding;
  const u8* repeated;  // a dictionary or the symbols, with their count, as each block holds them
  slot32 repeated_bytes;
  const u64* symbols;
  const u8* slots;  // this and the rest find a word's symbol, as in Java's WordCode
  u64 multiplier;
  slot32 slot_shift;

  SORTIE_DEVICE u32 code(u64 word) const {
    const u32 symbol = slots[word * multiplier >> slot_shift];
    return symbols[symbol] == word ? symbol : kLiteral;
  }
};

// How a column goes into one block.
struct ColumnPlan {
  u64 bases[2];
  u8 bits[2];
  bool has_nulls;
  u32 binary_bytes;
  u32 codes;
  u32 literal_bytes;
  u32 bytes;
  u32 start;  // in the block
};
static_assert(sizeof(ColumnPlan) == 40);

struct EncodeArgs {
  Columns columns;
  const Coding* codings;
  const u32* order;
  BlockCut* cuts;
  slot32 cut_count;
  ColumnPlan* plans;  // for each cut, for each column
  u64* placed_bytes;  // zeroed
  u8* out;            // zeroed
};

// The rows of one block in one column, on which a warp works.
struct ColumnSlice {
  Column column;
  Coding coding;
  const u32* order;
  u32 rows;

  static SORTIE_DEVICE ColumnSlice of_this_warp(const EncodeArgs& a) {
    const BlockCut& cut = a.cuts[block_index() / a.columns.count];
    const u32 index = block_index() % a.columns.count;
    return {a.columns.list[index], a.codings[index], a.order + cut.begin, cut.rows};
  }

  SORTIE_DEVICE u32 integer_width() const {
    return coding.encoding == kNumbers ? column.half_width() : 4;
  }

  SORTIE_DEVICE bool packs_lengths() const {
    return coding.encoding == kPlainBinary || coding.encoding == kWords;
  }

  // A null number or id is stored as the base, so that it widens no range.
  SORTIE_DEVICE bool has_integer(u32 row) const { return packs_lengths() || column.is_valid(row); }

  // The number, sign-extended, the id or the length.
  SORTIE_DEVICE u64 integer(u32 row, u32 half) const {
    if (packs_lengths()) return column.binary(row).length;
    if (coding.encoding == kDictionary) return column.ids[row];
    const u64 sign = u64{1} << (8 * column.half_width() - 1);
    return (column.number(row, half) ^ sign) - sign;
  }

  SORTIE_DEVICE BinarySpan binary(u32 i) const {
    return i < rows ? column.binary(order[i]) : BinarySpan{};
  }

  SORTIE_DEVICE u64 load(BinaryWord word, BinarySpan binary) const {
    return load_bytes(column.values + word.place(binary.start), word.bytes);
  }

  SORTIE_DEVICE u32 integer_bytes(u32 bits) const {
    return 1 + integer_width() + divide_up(rows * bits, 8);
  }
};

SORTIE_DEVICE u32 warp_sum(u32 value) {
  return u32(warp_reduce(value, [](u64 a, u64 b) { return a + b; }));
}

struct PlanColumns : Tiling<kWarp, 1> {
  using Args = EncodeArgs;
  using Shared = NoShared;

  // An unaligned word always holds this many bits from any bit of its first byte.
  static constexpr u32 kMostShiftedBits = 56;

  // Returns the bytes of the integers.
  static SORTIE_DEVICE u32 plan_integers(const ColumnSlice& slice, u32 half, u64& base, u8& bits) {
    constexpr u64 kSign = u64{1} << 63;
    u64 least = ~u64{0};
    u64 greatest = 0;
    for (u32 i = lane_index(); i < slice.rows; i += kWarp) {
      const u32 row = slice.order[i];
      if (slice.has_integer(row)) {
        const u64 ordered = slice.integer(row, half) ^ kSign;
        least = smaller(least, ordered);
        greatest = larger(greatest, ordered);
      }
    }
    least = warp_reduce(least, [](u64 a, u64 b) { return smaller(a, b); });
    greatest = warp_reduce(greatest, [](u64 a, u64 b) { return larger(a, b); });
    const u32 needed = greatest <= least ? 0 : 64 - leading_zeros(greatest - least);
    bits = u8(needed > kMostShiftedBits ? 64 : needed);
    base = bits == 64 || greatest < least ? 0 : least ^ kSign;
    return slice.integer_bytes(bits);
  }

  static SORTIE_DEVICE bool has_nulls(const ColumnSlice& slice) {
    if (slice.column.validity == nullptr) return false;
    bool found = false;
    for (u32 i = lane_index(); i < slice.rows && !found; i += kWarp) {
      found = !slice.column.is_valid(slice.order[i]);
    }
    return warp_ballot(found) != 0;
  }

  static SORTIE_DEVICE void count_binaries(const ColumnSlice& slice, ColumnPlan& plan) {
    u32 binary_bytes = 0;
    u32 literal_bytes = 0;
    for (u32 first = 0; first < slice.rows; first += kWarp) {
      const BinarySpan binary = slice.binary(first + lane_index());
      binary_bytes += binary.length;
      if (slice.coding.encoding == kWords) {
        plan.codes += for_each_word(binary.length, [&](BinaryWord word) {
          if (slice.coding.code(slice.load(word, binary)) == kLiteral) literal_bytes += word.bytes;
        });
      }
    }
    plan.binary_bytes = warp_sum(binary_bytes);
    plan.literal_bytes = warp_sum(literal_bytes);
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const ColumnSlice slice = ColumnSlice::of_this_warp(a);
    const u32 encoding = slice.coding.encoding;
    ColumnPlan plan = {};
    plan.has_nulls = has_nulls(slice);
    plan.bytes = 1 + (plan.has_nulls ? divide_up(slice.rows, 8) : 0) + slice.coding.repeated_bytes;
    plan.bytes += plan_integers(slice, 0, plan.bases[0], plan.bits[0]);
    if (slice.column.halves() == 2) {
      plan.bytes += plan_integers(slice, 1, plan.bases[1], plan.bits[1]);
    }
    if (encoding != kNumbers) {
      count_binaries(slice, plan);
      plan.bytes += encoding == kWords         ? 12 + plan.codes + plan.literal_bytes
                    : encoding == kPlainBinary ? 4 + plan.binary_bytes
                                               : 4;
    }
    if (lane_index() == 0) a.plans[block_index()] = plan;
  }
};

struct PlaceBlocks : Tiling<kWarp, 1> {
  using Args = EncodeArgs;
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    if (grid_index() >= a.cut_count) return;
    ColumnPlan* plans = a.plans + u64{grid_index()} * a.columns.count;
    u32 length = kBlockHeaderBytes;
    for (u32 c = 0; c < a.columns.count; c++) {
      plans[c].start = length;
      length += plans[c].bytes;
    }
    BlockCut& cut = a.cuts[grid_index()];
    cut.length = length;
    cut.start = atomic_add(a.placed_bytes, u64{length});
  }
};

// It leaves each block's header to the host. Each of its steps returns where the next part goes.
struct EncodeColumns : Tiling<kWarp, 1> {
  using Args = EncodeArgs;
  using Shared = NoShared;

  static SORTIE_DEVICE u8* write_field(u8* out, u64 value, u32 bytes) {
    if (lane_index() == 0) set_bytes(out, low_bits(value, 8 * bytes));
    return out + bytes;
  }

  static SORTIE_DEVICE u8* write_validity(const ColumnSlice& slice, u8* out) {
    for (u32 first = 0; first < slice.rows; first += kWarp) {
      const u32 i = first + lane_index();
      const u32 valid = warp_ballot(i < slice.rows && slice.column.is_valid(slice.order[i]));
      if (lane_index() == 0) set_bits(out, first, valid);
    }
    return out + divide_up(slice.rows, 8);
  }

  static SORTIE_DEVICE u8* write_integers(const ColumnSlice& slice, u32 half, u64 base, u32 bits,
                                          u8* out) {
    u8* packed = write_field(write_field(out, bits, 1), base, slice.integer_width());
    for (u32 i = lane_index(); bits != 0 && i < slice.rows; i += kWarp) {
      const u32 row = slice.order[i];
      if (slice.has_integer(row)) set_bits(packed, i * bits, slice.integer(row, half) - base);
    }
    return out + slice.integer_bytes(bits);
  }

  static SORTIE_DEVICE void write_binary(const ColumnSlice& slice, u8* out) {
    WarpCursor written = {0};
    for (u32 first = 0; first < slice.rows; first += kWarp) {
      const BinarySpan binary = slice.binary(first + lane_index());
      const u32 target = written.take(binary.length);
      for_each_word(binary.length, [&](BinaryWord word) {
        const u64 bytes = slice.load(word, binary);
        set_bytes(out + word.place(target), bytes);
      });
    }
  }

  static SORTIE_DEVICE void write_words(const ColumnSlice& slice, u8* codes, u8* literals) {
    WarpCursor written = {0};
    for (u32 first = 0; first < slice.rows; first += kWarp) {
      const BinarySpan binary = slice.binary(first + lane_index());
      const u32 words = for_each_word(binary.length, [&](BinaryWord word) {
        const u64 bytes = slice.load(word, binary);
        const u32 code = slice.coding.code(bytes);
        const u32 target = written.take(code == kLiteral ? word.bytes : 0);
        if (word.bytes != 0) set_bytes(codes + word.index, code);
        if (code == kLiteral) set_bytes(literals + target, bytes);
      });
      codes += words;
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const ColumnSlice slice = ColumnSlice::of_this_warp(a);
    const u32 encoding = slice.coding.encoding;
    const ColumnPlan plan = a.plans[block_index()];
    u8* out = a.out + a.cuts[block_index() / a.columns.count].start + plan.start;
    out = write_field(out, encoding + (plan.has_nulls ? kHasNulls : 0), 1);
    if (plan.has_nulls) out = write_validity(slice, out);
    if (encoding != kNumbers) out = write_field(out, plan.binary_bytes, 4);
    if (encoding == kWords)
      out = write_field(write_field(out, plan.codes, 4), plan.literal_bytes, 4);
    warp_copy(slice.coding.repeated, out, slice.coding.repeated_bytes);
    out = write_integers(slice, 0, plan.bases[0], plan.bits[0], out + slice.coding.repeated_bytes);
    if (slice.column.halves() == 2) write_integers(slice, 1, plan.bases[1], plan.bits[1], out);
    if (encoding == kPlainBinary) write_binary(slice, out);
    if (encoding == kWords) write_words(slice, out, out + plan.codes);
  }
};
