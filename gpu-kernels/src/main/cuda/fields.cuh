// The key encoding.
//
// An ordering is a list of fields, each an unsigned number, compared one after another. A key
// column gives these, in this order:
//
//   null flag    only if it has a validity buffer    0 for the rows that go first
//   number       an integer or a float               see KeyOrder
//                a 128-bit integer                   two numbers: the high half, then the low
//   binary         bytes                               big-endian, continued with zeros for ever
//   length       after a binary                        tells "a" from "a\0"
//
// A descending key inverts all its fields but the null flag. All null rows have equal fields.
//
// The first sort is by one word. Each field gives its live bits: the value less the column's
// minimum, without the high bits that the range does not need and the low bits that never vary.
// A binary gives its first 8 bytes. For a nullable date of 2,500 days and an id below 500,000:
//
//   31     30          19 18                 0
//   +------+-------------+--------------------+
//   | null | date - min  |      id - min      |     32 bits, so four passes over 4-byte words
//   +------+-------------+--------------------+
//
// The word ends at 64 bits, or after a binary that is longer than 8 bytes. If anything was left
// out, rows whose words tie are refined: see ties.cuh.
#pragma once

#include "bytes.cuh"

enum FieldType : u32 { kNullFlag, kNumber, kBinary, kLength };

struct Binary {
  const u8* bytes;
  u32 length;

  // Eight bytes from `at`, the first of them highest. It may read up to 15 bytes past the binary.
  SORTIE_DEVICE u64 word(u32 at) const {
    if (at >= length) return 0;
    const u64 all = reverse_bytes(load_unaligned(bytes + at));
    return length - at >= 8 ? all : all & ~(~u64{0} >> (8 * (length - at)));
  }
};

struct Field {
  slot32 type;
  Keys values;
  slot32 stride;  // in values: 2 for a half of a 128-bit integer
  const u8* validity;
  const u32* offsets;
  slot32 bytes;  // the most that any row has in this field
  u64 minimum;   // this and the rest say what the field gives to the word
  slot32 dropped_bits;
  slot32 bits;

  SORTIE_DEVICE bool is_null(u32 row) const {
    return validity != nullptr && (validity[row / 8] >> (row % 8) & 1) == 0;
  }

  SORTIE_DEVICE bool has_value(u32 row) const { return type == kNullFlag || !is_null(row); }

  SORTIE_DEVICE Binary binary(u32 row) const {
    return {values.as<u8>() + offsets[row], is_null(row) ? 0 : offsets[row + 1] - offsets[row]};
  }

  SORTIE_DEVICE u64 value(u32 row) const {
    switch (type) {
      case kNullFlag:
        return u64{is_null(row)} ^ values.order.flip;
      case kNumber:
        return is_null(row) ? 0 : values.ordered(u64{row} * stride);
      case kBinary:
        return binary(row).word(0) ^ values.order.flip;
      default:
        return binary(row).length ^ values.order.flip;
    }
  }
};

struct Fields {
  const Field* list;
  slot32 count;
};

// Where a row first differs from another.
struct Difference {
  int sign;      // negative if the row is the smaller; 0 if they tie
  u64 position;  // in bytes, from the start of the first field
  u64 tail;      // the row's bytes in that field, from there on and from the top of the word down
};

// kLanes threads, 1 or a whole warp, make the same call, and share the work on long binaries.
template <u32 kLanes>
SORTIE_DEVICE Difference compare_binaries(Binary mine, Binary theirs, u64 flip) {
  const u32 longest = larger(mine.length, theirs.length);
  for (u32 first = 0; first < longest; first += 8 * kLanes) {
    u32 at = first + 8 * (thread_index() % kLanes);
    bool differs = mine.word(at) != theirs.word(at);
    if constexpr (kLanes > 1) {
      const u32 lanes = warp_ballot(differs);
      differs = lanes != 0;
      if (differs) at = first + 8 * lowest_one(lanes);
    }
    if (differs) {
      const u64 a = mine.word(at) ^ flip;
      const u64 b = theirs.word(at) ^ flip;
      at += leading_zeros(a ^ b) / 8;
      return {a < b ? -1 : 1, at, mine.word(at) ^ flip};
    }
  }
  return {0, 0, 0};
}

template <u32 kLanes>
SORTIE_DEVICE Difference compare_rows(Fields fields, u32 row, const Field* others, u32 other_row) {
  u64 position = 0;
  for (u32 f = 0; f < fields.count; f++) {
    const Field& field = fields.list[f];
    if (field.type == kBinary) {
      const Difference found = compare_binaries<kLanes>(
          field.binary(row), others[f].binary(other_row), field.values.order.flip);
      if (found.sign != 0) return {found.sign, position + found.position, found.tail};
    } else {
      const u64 a = field.value(row) << (64 - 8 * field.bytes);
      const u64 b = others[f].value(other_row) << (64 - 8 * field.bytes);
      if (a != b) {
        const u32 at = leading_zeros(a ^ b) / 8;
        return {a < b ? -1 : 1, position + at, a << (8 * at)};
      }
    }
    position += field.bytes;
  }
  return {0, position, 0};
}

// Finds each field's range, and which of its bits vary. Every field has as many blocks.
struct SurveyFields : StreamingTiling {
  struct Survey {
    u64 inverted_minimum;
    u64 maximum;
    u64 ones;
    u64 zeros;
  };
  struct Args {
    Fields fields;
    slot32 rows;
    Survey* surveys;  // zeroed
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 parts = block_count() / a.fields.count;
    const u32 index = block_index() / parts;
    const Field field = a.fields.list[index];
    const Range mine = share_of(a.rows, block_index() % parts, parts, kTile);
    if (mine.begin + warp_index() * kWarp >= mine.end) return;
    Survey seen = {};
    auto note = [&](u64 value) {
      seen = {larger(seen.inverted_minimum, ~value), larger(seen.maximum, value), seen.ones | value,
              seen.zeros | ~value};
    };
    if (field.type == kNumber && field.validity == nullptr && field.stride == 1) {
      with_width(field.values.width, [&](auto zero) {
        using T = decltype(zero);
        const T* values = field.values.as<T>();
        const T padding = values[mine.begin];
        for (u32 first = mine.begin + thread_index(); first < mine.end; first += kTile) {
          T raw[kItems];
          load_strided(values, first, kThreads, mine.end, padding, raw);
          SORTIE_UNROLL
          for (u32 j = 0; j < kItems; j++) note(field.values.order.of(raw[j]));
        }
      });
    } else {
      for (u32 row = mine.begin + thread_index(); row < mine.end; row += kThreads) {
        if (field.has_value(row)) note(field.value(row));
      }
    }
    Survey& survey = a.surveys[index];
    publish_max(&survey.inverted_minimum, seen.inverted_minimum);
    publish_max(&survey.maximum, seen.maximum);
    publish_or(&survey.ones, seen.ones);
    publish_or(&survey.zeros, seen.zeros);
  }
};

struct EncodeWords : StreamingTiling {
  struct Args {
    Fields fields;    // each gives from 1 to 64 bits
    const u32* rows;  // null for all the rows in turn
    slot32 count;
    void* words;
    slot32 width;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 first = block_index() * kTile + thread_index();
    if (first >= a.count) return;
    u64 words[kItems] = {};
    for (u32 f = 0; f < a.fields.count; f++) {
      const Field field = a.fields.list[f];
      auto append = [&](u32 j, u64 value) {
        words[j] =
            words[j] << 1 << (field.bits - 1) | (value - field.minimum) >> field.dropped_bits;
      };
      if (field.type == kNumber && field.validity == nullptr && field.stride == 1 &&
          a.rows == nullptr) {
        with_width(field.values.width, [&](auto zero) {
          decltype(zero) raw[kItems];
          load_strided(field.values.as<decltype(zero)>(), first, kThreads, a.count, zero, raw);
          SORTIE_UNROLL
          for (u32 j = 0; j < kItems; j++) append(j, field.values.order.of(raw[j]));
        });
        continue;
      }
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 i = first + j * kThreads;
        if (i >= a.count) break;
        const u32 row = a.rows == nullptr ? i : a.rows[i];
        append(j, field.has_value(row) ? field.value(row) : field.minimum);
      }
    }
    with_width<4>(a.width, [&](auto zero) {
      using T = decltype(zero);
      SORTIE_UNROLL
      for (u32 j = 0; j < kItems; j++) {
        const u32 i = first + j * kThreads;
        if (i < a.count) static_cast<T*>(a.words)[i] = T(words[j]);
      }
    });
  }
};

// Gives each row the number of bounds that are smaller than it.
template <u32 kLanes>
struct FindPartitions : Tiling<256, 1> {
  static constexpr u32 kTile = kThreads / kLanes;
  struct Args {
    Fields fields;
    slot32 rows;
    const Field* bounds;
    slot32 bound_count;
    u32* partitions;
  };
  using Shared = NoShared;

  static SORTIE_DEVICE void run(const Args& a, Shared&) {
    const u32 row = block_index() * kTile + thread_index() / kLanes;
    if (row >= a.rows) return;
    const u32 partition = first_failing(0, a.bound_count, [&](u32 bound) {
      return compare_rows<kLanes>(a.fields, row, a.bounds, bound).sign > 0;
    });
    if (thread_index() % kLanes == 0) a.partitions[row] = partition;
  }
};
