// What the kernels of a Parquet write share. Java's package `parquet` specifies rows and pages.
#pragma once

#include "bytes.cuh"

// As in Java's Conversion.
enum class Conversion : u32 {
  kBoolean,
  kByteToInt,
  kShortToInt,
  kInt,
  kLongToInt,
  kLong,
  kLongToThousands,
  kFloat,
  kDouble,
  kMicrosToInt96,
  kBytes,
  kWideDecimal
};

SORTIE_DEVICE bool has_variable_part(Conversion conversion) {
  return conversion == Conversion::kBytes || conversion == Conversion::kWideDecimal;
}

// As in Java's PathStep.
enum class StepKind : u32 { kField, kArrayElements, kMapKeys, kMapValues };

struct PathStep {
  StepKind kind;
  u32 ordinal;
  u32 fields;
  u32 nullable;
  u32 slot_bytes;
  u32 repetition;  // the levels once this step has found a slot, even a null one
  u32 definition;
};

struct LeafColumn {
  const PathStep* steps;
  u32 step_count;
  Conversion conversion;
  u32 plain_width;  // 0 for bytes
  u32 max_repetition;
  u32 max_definition;
};

struct PlainValue {
  u64 low;
  u64 high;
};

// What the host reads of a page. The counts of its repetition and definition levels follow it,
// but for the highest of each.
struct PageReport {
  PlainValue min;  // for bytes, the value's place in the rows and its length, as in a slot
  PlainValue max;
  u32 level_bytes;
  u32 value_bytes;
  u32 new_entries;
  u32 new_entry_bytes;
  u32 stored_at;
  u32 stored_bytes;

  SORTIE_DEVICE u32* level_counts() { return reinterpret_cast<u32*>(this + 1); }
};

struct DictionarySlot {
  u32 place;  // of the value's first occurrence, from the start of the call's memory; 0 if free
  u32 id;
};

struct DictionaryTable {
  DictionarySlot* slots;
  slot32 capacity;  // more than it will hold, or 0 if the column's dictionary is closed
};

struct Page {
  const LeafColumn* leaf;
  Range rows;
  u32 entries;
  u32 values;
  PageReport* report;  // zeroed
  u8* levels;          // a byte for each repetition level, and then for each definition level
  u64* items;          // the values that are not null, as normalized() gives them
  void* run_memory;    // for the longer of the levels and the ids
  u8* body;            // zeroed; the values start here, and the encoded levels end here
  u8* pieces;          // the compressed ones
  DictionaryTable dictionary;
  u32* starts;  // where each plain value lies in the body
  u32* ids;     // under a dictionary, each value's slot, until that gives way to its id

  SORTIE_DEVICE u8* repetitions() const { return levels; }
  SORTIE_DEVICE u8* definitions() const { return levels + entries; }
  SORTIE_DEVICE const u8* start() const { return body - report->level_bytes; }
  SORTIE_DEVICE u32 bytes() const { return report->level_bytes + report->value_bytes; }
};

struct SparkRows {
  const u8* bytes;
  const u32* offsets;
};

// Of the kernels in which the same number of blocks take each page.
struct PageArgs {
  const Page* pages;
  slot32 count;
  SparkRows rows;
  const u8* memory;  // where the call's starts

  SORTIE_DEVICE Page page() const { return pages[block_index() % count]; }
  SORTIE_DEVICE u32 part() const { return block_index() / count; }
  SORTIE_DEVICE u32 parts() const { return block_count() / count; }
};

// Each lane of a warp copies some bytes of its own into memory that was zeroed.
SORTIE_DEVICE void copy_each(const u8* from, u32 source, u8* to, u32 target, u32 length) {
  for_each_word(length, [&](BinaryWord word) {
    const u64 bytes = load_bytes(from + word.place(source), word.bytes);
    set_bytes(to + word.place(target), bytes);
  });
}
