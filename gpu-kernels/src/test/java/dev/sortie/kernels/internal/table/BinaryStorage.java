package dev.sortie.kernels.internal.table;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Encoding;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.block.WordCode;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;

/** The ways in which a binary can reach a block. */
public enum BinaryStorage {
  BINARY(Encoding.BINARY, false),
  WORDS(Encoding.WORDS, false),
  DICTIONARY(Encoding.DICTIONARY, true),
  BINARY_BY_IDS(Encoding.BINARY, true),
  WORDS_BY_IDS(Encoding.WORDS, true);

  private static final WordCode CODE = train();

  final Encoding encoding;
  final boolean hasIds;

  BinaryStorage(Encoding encoding, boolean hasIds) {
    this.encoding = encoding;
    this.hasIds = hasIds;
  }

  /** Binaries with more recurring words than there are symbols, some of them short, among noise. */
  public static TestColumn addresses(int rows, Random random) {
    byte[][] values = new byte[rows][];
    for (int row = 0; row < rows; row++) {
      String address =
          "https://shop/p/"
              + "=item%04d".formatted(random.nextInt(300)).repeat(random.nextInt(3))
              + (random.nextInt(3) == 0 ? Integer.toString(random.nextInt()) : "");
      values[row] = address.getBytes(StandardCharsets.UTF_8);
    }
    return TestColumn.of(ValueType.BYTES, values);
  }

  /** Any binary can be coded with any symbols. */
  private static WordCode train() {
    try (GuardedMemory memory = new GuardedMemory()) {
      int rows = 4000;
      Table sample = new TestTable(rows, List.of(addresses(rows, new Random(4)))).write(memory);
      return requireNonNull(SourceColumn.smallest(sample.column(0), null, rows, 1).words());
    }
  }

  SourceColumn source(Column column, BinaryDictionary dictionary) {
    return new SourceColumn(column, encoding, dictionary, encoding == Encoding.WORDS ? CODE : null);
  }
}
