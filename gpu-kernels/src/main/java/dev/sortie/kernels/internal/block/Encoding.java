package dev.sortie.kernels.internal.block;

/** How a block holds a column. The ordinals are stored. */
public enum Encoding {
  NUMBERS,
  BINARY,
  DICTIONARY,
  WORDS;

  /** Added to the ordinal. */
  public static final int HAS_NULLS = 128;
}
