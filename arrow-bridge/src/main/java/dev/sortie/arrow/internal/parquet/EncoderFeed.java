package dev.sortie.arrow.internal.parquet;

/** The way of a file's rows into pages: where they wait, and which back end encodes them. */
interface EncoderFeed extends AutoCloseable {
  /** The pages of later rows go there. No row is pending. */
  void start(RowGroup group);

  /** Whether {@link #advance} can wait until after a row of this size. */
  boolean hasRoom(int rowBytes);

  /** Returns where the caller is to put the row. */
  long append(int rowBytes);

  /** Makes room for a row of this size, and brings the figures below up to date. */
  void advance(int rowBytes);

  /** Sees to it that {@link #pendingBytes} is no mere guess, even for a task's first rows. */
  default void calibrate() {}

  /** What the rows that are in no page yet add to the row group, as parquet-java would count. */
  long pendingBytes();

  /** What it holds beyond the native budget, with the row group. */
  long heldBytes();

  /** Returns when the row group has the pages of all the rows. */
  void endPages();

  /** Drops the rows that are pending. */
  @Override
  void close();
}
