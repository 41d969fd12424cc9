package dev.sortie.arrow.internal;

import java.util.Comparator;

/**
 * A block's place in the input, which orders ties however blocks arrive.
 *
 * @param source the index of the input partition that the rows came from
 * @param partition the output partition that they were sent to
 * @param sequence counts the blocks of one source
 */
public record Tag(int source, int partition, int sequence) {
  /** For blocks that never leave their order. */
  public static final Tag NONE = new Tag(0, 0, 0);

  static final Comparator<Tag> INPUT_ORDER =
      Comparator.comparingInt(Tag::source)
          .thenComparingInt(Tag::partition)
          .thenComparingInt(Tag::sequence);
}
