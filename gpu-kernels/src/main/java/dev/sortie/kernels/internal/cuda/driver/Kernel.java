package dev.sortie.kernels.internal.cuda.driver;

import java.util.Locale;

/** The kernels of kernels.cuh. Numbers are the bytes of a key, and then those of a value. */
public enum Kernel {
  COUNT_DIGITS,
  RADIX_4_0,
  RADIX_4_4,
  RADIX_4_8,
  RADIX_8_0,
  RADIX_8_4,
  RADIX_8_8,
  RADIX_FLOAT_4_0,
  RADIX_FLOAT_4_4,
  RADIX_FLOAT_4_8,
  RADIX_FLOAT_8_0,
  RADIX_FLOAT_8_4,
  RADIX_FLOAT_8_8,
  RADIX_LISTED_8_0,
  RADIX_LISTED_8_4,
  RADIX_LISTED_8_8,
  SAMPLE_SEGMENTS,
  CHOOSE_SPLITTERS,
  CLASSIFY_ROWS,
  PLACE_PARTS,
  FIND_BUCKETS,
  LIST_OVERSIZED,
  SORT_BUCKETS_4,
  SORT_BUCKETS_8,
  MERGE_CHUNKS,
  COUNT_SEGMENTS,
  GROUP_SEGMENTS,
  PLAN_TILES,
  SORT_SHORT_4,
  SORT_SHORT_8,
  NETWORK_2,
  NETWORK_4,
  NETWORK_8,
  NETWORK_16,
  NETWORK_32,
  NETWORK_64,
  SPLIT_RUNS,

  MERGE_4_4,
  MERGE_4_8,
  MERGE_8_4,
  MERGE_8_8,
  COUNT_BUCKETS,
  MARK_RANGE,
  LIST_MARKED,
  PICK_THRESHOLD,
  PASS_THRESHOLD,
  RANK_CANDIDATES,
  FIND_DESCENT,
  SURVEY_SAMPLE,
  SURVEY_FIELDS,
  ENCODE_WORDS,
  FIND_PARTITIONS,
  FIND_PARTITIONS_LONG,
  FIND_TIES,
  CODE_TIES,
  CODE_TIES_LONG,
  MEASURE_ROWS,
  SUM_ROW_SIZES,
  FIND_ROW_ENDS,
  MARK_GROUP_STARTS,
  MARK_FIRST_RANKS,
  LIST_FIRST_RANKS,
  CUT_PIECES,
  BUILD_ROWS,
  CUT_BLOCKS,
  PLAN_COLUMNS,
  PLACE_BLOCKS,
  ENCODE_COLUMNS,
  DECODE_COLUMNS,
  CUT_PAGES,
  SPLIT_ROWS,
  WRITE_PLAIN,
  ENTER_KNOWN,
  ENTER_VALUES,
  COUNT_ENTRIES,
  NUMBER_ENTRIES,
  PACK_IDS,
  COMPRESS_PAGES,
  GATHER_PAGES,
  COUNT_UP,
  WIDEN,
  GATHER_ROWS,
  COPY_STRIDED,
  FIND_FINITE_RANGE,
  ASSIGN_BINS,
  FIND_ENDS;

  private final String symbol = name().toLowerCase(Locale.ROOT);

  public static Kernel radix(boolean isFloat, int keyWidth, int valueWidth) {
    return isFloat
        ? byWidths(
            keyWidth,
            valueWidth,
            RADIX_FLOAT_4_0,
            RADIX_FLOAT_4_4,
            RADIX_FLOAT_4_8,
            RADIX_FLOAT_8_0,
            RADIX_FLOAT_8_4,
            RADIX_FLOAT_8_8)
        : byWidths(
            keyWidth, valueWidth, RADIX_4_0, RADIX_4_4, RADIX_4_8, RADIX_8_0, RADIX_8_4, RADIX_8_8);
  }

  /** For keys of 8 bytes. */
  public static Kernel radixOfListedDigits(int valueWidth) {
    return valueWidth == 0
        ? RADIX_LISTED_8_0
        : valueWidth == Integer.BYTES ? RADIX_LISTED_8_4 : RADIX_LISTED_8_8;
  }

  public static Kernel merge(int keyWidth, int valueWidth) {
    return byWidths(
        keyWidth, valueWidth, MERGE_4_4, MERGE_4_4, MERGE_4_8, MERGE_8_4, MERGE_8_4, MERGE_8_8);
  }

  /** Keys of under 4 bytes share the kernel of those with 4. */
  private static Kernel byWidths(int keyWidth, int valueWidth, Kernel... family) {
    return family[keyWidth / Long.BYTES * 3 + valueWidth / Integer.BYTES];
  }

  String symbol() {
    return symbol;
  }
}
