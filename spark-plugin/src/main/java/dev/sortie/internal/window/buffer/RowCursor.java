package dev.sortie.internal.window.buffer;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Points at one of the {@link HeldRows}. It is quickest where it moves a little at a time. */
public final class RowCursor {
  byte[] data = new byte[0];
  int start;

  private final HeldRows rows;
  private final UnsafeRow row;

  // Copies of a page's fields, since the page may grow or be reused.
  private int[] starts = new int[0];
  private byte[] marks = new byte[0];
  private long first;
  private long end;

  private int index;

  RowCursor(HeldRows rows, int fields) {
    this.rows = rows;
    row = new UnsafeRow(fields);
  }

  /** Moves to a row that has been read and is still held. */
  public RowCursor at(long number) {
    if (number < first || number >= end) {
      enter(rows.pageOf(number));
    }
    index = (int) (number - first);
    start = starts[index];
    return this;
  }

  private void enter(RowPage page) {
    data = page.data;
    starts = page.starts;
    marks = page.marks;
    first = page.first;
    end = first + page.rows;
  }

  public long number() {
    return first + index;
  }

  /** As {@link MarkedBatches} gave it. */
  public byte mark() {
    return marks[index];
  }

  /** Whether its row is the first of a page, so that the page before may no longer be needed. */
  public boolean beginsPage() {
    return index == 0;
  }

  int length() {
    return starts[index + 1] - start;
  }

  /** Valid until it moves. */
  public UnsafeRow row() {
    row.pointTo(data, Platform.BYTE_ARRAY_OFFSET + (long) start, length());
    return row;
  }
}
