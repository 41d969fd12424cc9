// Decodes blocks into columns in Arrow's layout, with a warp for each column of each block.
#pragma once

#include "columns.cuh"

// This and StoredColumn are Java's records of those names. Places are from the block's start.
struct PackedIntegers {
  u64 base;
  u32 start;
  u32 bits;

  // Only the low bytes, as many as the values are wide, mean anything.
  SORTIE_DEVICE u64 get(const u8* block, u32 index) const {
    const u64 bit = u64{index} * bits;
    return low_bits(load_unaligned(block + start + bit / 8) >> (bit % 8), bits) + base;
  }
};

struct StoredColumn {
  PackedIntegers integers;
  PackedIntegers more;
  u32 encoding;
  u32 validity;
  u32 binary;
  u32 entries;
  u32 symbols;
  u32 codes;
  slot32 earlier_binary_bytes;  // in this column, of the blocks before this one

  SORTIE_DEVICE bool is_valid(const u8* block, u32 index) const {
    return validity == 0 || has_bit(block + validity, index);
  }
};
static_assert(sizeof(StoredColumn) == 64);

struct StoredBlock {
  const StoredColumn* columns;  // followed by the block
  u32 first_row;
  u32 rows;
};

// Finds the entries of a dictionary, of which a block holds only the lengths.
struct EntryStarts {
  static constexpr u32 kMarks = 1024;

  // Where every `step`th entry starts.
  u32 marks[kMarks];

  static SORTIE_DEVICE u32 step(const StoredColumn& stored) {
    return divide_up(stored.entries, kMarks);
  }

  static SORTIE_DEVICE u32 bytes_of(const u8* block, const StoredColumn& stored, u32 from, u32 to) {
    u32 bytes = 0;
    for (u32 entry = from; entry < to; entry++) bytes += u32(stored.more.get(block, entry));
    return bytes;
  }

  SORTIE_DEVICE void mark(const u8* block, const StoredColumn& stored) {
    WarpCursor binary = {stored.binary};
    for (u32 first = 0; first * step(stored) < stored.entries; first += kWarp) {
      const u32 from = (first + lane_index()) * step(stored);
      const u32 to = smaller(stored.entries, from + step(stored));
      marks[first + lane_index()] = binary.take(bytes_of(block, stored, from, to));
    }
    block_sync();
  }

  SORTIE_DEVICE BinarySpan find(const u8* block, const StoredColumn& stored, u32 id) const {
    return {marks[id / step(stored)] + bytes_of(block, stored, id - id % step(stored), id),
            u32(stored.more.get(block, id))};
  }
};

struct DecodeColumns : Tiling<kWarp, 1> {
  struct Args {
    Columns columns;  // whose validity and binaries are zeroed
    const StoredBlock* blocks;
  };
  using Shared = EntryStarts;

  struct Slice {
    const u8* block;
    StoredColumn stored;
    Column column;
    u32 first_row;
    u32 rows;
  };

  static SORTIE_DEVICE void decode_validity(const Slice& s) {
    for (u32 i = 64 * lane_index(); i < s.rows; i += 64 * kWarp) {
      const u64 valid =
          s.stored.validity == 0 ? ~u64{0} : load_unaligned(s.block + s.stored.validity + i / 8);
      set_bits(s.column.validity, s.first_row + i, low_bits(valid, s.rows - i));
    }
  }

  static SORTIE_DEVICE void decode_numbers(const Slice& s) {
    for (u32 i = lane_index(); i < s.rows; i += kWarp) {
      s.column.set_number(s.first_row + i, 0, s.stored.integers.get(s.block, i));
      if (s.column.halves() == 2) {
        s.column.set_number(s.first_row + i, 1, s.stored.more.get(s.block, i));
      }
    }
  }

  // Only a dictionary's binaries have a start.
  static SORTIE_DEVICE BinarySpan binary_of(const Slice& s, const EntryStarts& entries, u32 i) {
    if (i >= s.rows) return {};
    const u32 integer = u32(s.stored.integers.get(s.block, i));
    if (s.stored.encoding != kDictionary) return {0, integer};
    return s.stored.is_valid(s.block, i) ? entries.find(s.block, s.stored, integer) : BinarySpan{};
  }

  static SORTIE_DEVICE void decode_binaries(const Slice& s, EntryStarts& entries) {
    const u32 encoding = s.stored.encoding;
    const u32 origin = s.stored.earlier_binary_bytes;
    if (encoding == kDictionary) entries.mark(s.block, s.stored);
    if (s.first_row == 0 && lane_index() == 0) s.column.offsets[0] = 0;
    WarpCursor written = {origin};
    WarpCursor literals = {s.stored.binary};
    const u8* codes = s.block + s.stored.codes;
    for (u32 first = 0; first < s.rows; first += kWarp) {
      const u32 i = first + lane_index();
      const BinarySpan binary = binary_of(s, entries, i);
      const u32 target = written.take(binary.length);
      if (i < s.rows) s.column.offsets[s.first_row + i + 1] = target + binary.length;
      if (encoding == kDictionary) {
        for_each_word(binary.length, [&](BinaryWord word) {
          const u64 bytes = load_bytes(s.block + word.place(binary.start), word.bytes);
          set_bytes(s.column.values + word.place(target), bytes);
        });
      } else if (encoding == kWords) {
        const u32 words = for_each_word(binary.length, [&](BinaryWord word) {
          const u32 code = word.bytes == 0 ? kLiteral : codes[word.index];
          const u32 literal = literals.take(code == kLiteral ? word.bytes : 0);
          const u32 source = code == kLiteral ? literal : s.stored.symbols + 8 * code;
          const u64 bytes = load_bytes(s.block + source, word.bytes);
          set_bytes(s.column.values + word.place(target), bytes);
        });
        codes += words;
      }
    }
    if (encoding == kPlainBinary) {
      warp_copy(s.block + s.stored.binary, s.column.values + origin, written.end - origin);
    }
  }

  static SORTIE_DEVICE void run(const Args& a, Shared& entries) {
    const StoredBlock block = a.blocks[block_index() / a.columns.count];
    const u32 index = block_index() % a.columns.count;
    const Slice slice = {reinterpret_cast<const u8*>(block.columns + a.columns.count),
                         block.columns[index], a.columns.list[index], block.first_row, block.rows};
    if (slice.column.validity != nullptr) decode_validity(slice);
    if (slice.stored.encoding == kNumbers) return decode_numbers(slice);
    decode_binaries(slice, entries);
  }
};
