// Columns in Arrow's layout, and the names that blocks give to their encodings.
#pragma once

#include "bytes.cuh"

// As in Java's Encoding and WordCode. The format is specified in the package `block`.
enum Encoding : u32 { kNumbers, kPlainBinary, kDictionary, kWords };
constexpr u32 kHasNulls = 128;
constexpr u32 kLiteral = 255;
constexpr u32 kBlockHeaderBytes = 8;

constexpr u32 kVariableWidth = 0;
constexpr u32 kWideDecimalBytes = 16;

struct BinarySpan {
  u32 start;
  u32 length;
};

struct Column {
  slot32 width;
  u8* validity;  // null if no row is
  u32* offsets;
  u8* values;
  const u16* ids;  // if not null, the offsets and the values are a dictionary's

  SORTIE_DEVICE bool is_valid(u32 row) const {
    return validity == nullptr || has_bit(validity, row);
  }

  // A null's is empty.
  SORTIE_DEVICE BinarySpan binary(u32 row) const {
    const u32 entry = ids == nullptr ? row : ids[row];
    return {offsets[entry], is_valid(row) ? offsets[entry + 1] - offsets[entry] : 0};
  }

  SORTIE_DEVICE u32 halves() const { return width == kWideDecimalBytes ? 2 : 1; }
  SORTIE_DEVICE u32 half_width() const { return smaller<u32>(width, 8); }

  // Zero-extended. Only a wide decimal has a half 1.
  SORTIE_DEVICE u64 number(u32 row, u32 half) const {
    u64 bits = 0;
    with_width(half_width(), [&](auto zero) {
      bits = reinterpret_cast<const decltype(zero)*>(values + u64{row} * width)[half];
    });
    return bits;
  }

  SORTIE_DEVICE void set_number(u32 row, u32 half, u64 bits) const {
    with_width(half_width(), [&](auto zero) {
      using T = decltype(zero);
      reinterpret_cast<T*>(values + u64{row} * width)[half] = T(bits);
    });
  }
};

struct Columns {
  const Column* list;
  slot32 count;
};
