package dev.sortie.internal.keys;

import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.unsafe.types.UTF8String;

/** A collation key costs as much as several comparisons, so it makes few, and only short ones. */
final class CollatedKeyWriter implements KeyWriter {
  private static final int MAX_WHOLE_BYTES = 96;

  /** Of a longer text. Their key is only a guess, since the next letter may join the last. */
  private static final int FIRST_LETTERS = 32;

  private final Function<UTF8String, byte[]> collationKey;
  private UTF8String lastText = UTF8String.EMPTY_UTF8;
  private byte[] lastKey;

  CollatedKeyWriter(Function<UTF8String, byte[]> collationKey) {
    this.collationKey = collationKey;
    lastKey = collationKey.apply(lastText);
  }

  @Override
  public void write(SpecializedGetters from, int index, KeyDigest out) {
    if (out.differsFromPivot()) {
      // What came before may well have decided the row's place.
      out.stop();
      return;
    }
    UTF8String whole = from.getUTF8String(index);
    boolean isLong = whole.numBytes() > MAX_WHOLE_BYTES;
    UTF8String text = isLong ? whole.substring(0, FIRST_LETTERS) : whole;
    if (!text.equals(lastText)) {
      lastText = text.copy();
      lastKey = collationKey.apply(lastText);
    }
    out.putBytes(lastKey);
    if (isLong) {
      out.stopAtGuess();
    }
  }
}
