package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.table.BlockSorter.RowSink;
import dev.sortie.kernels.internal.table.BlockSorter.RunSize;
import dev.sortie.kernels.internal.table.Scratch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Has rows.cuh build sorted rows, and downloads them a transfer buffer at a time. A piece has the
 * same layout on both sides: the rows' ends, and then the rows.
 */
final class RowPieces {
  private static final int ALIGNMENT = 64;

  /** Of a transfer buffer, for aligning the rows and for reading past the last. */
  private static final int SPARE_BYTES = 2 * ALIGNMENT;

  /** The size of PieceStart in rows.cuh. */
  private static final int PIECE_START_BYTES = 8;

  private static final int WARP_LANES = 32;
  private static final int FEWEST_LANES_FOR_BINARY = 8;

  /** Rows from {@code from} up to {@code to} in sorted order, which take so many bytes. */
  record RowPiece(int from, int to, long rowBytes) {
    long rowsOffset() {
      return DeviceWork.roundUp((long) Integer.BYTES * (to - from), ALIGNMENT);
    }

    long bytes() {
      return rowsOffset() + rowBytes;
    }

    void give(RowSink sink, Scratch transfer, boolean isLast) {
      sink.accept(transfer.address(), transfer.address() + rowsOffset(), to - from, isLast);
    }
  }

  private final DeviceWork work;
  private final DeviceColumns columns;
  private final long order;
  private final int rows;
  private final long ends;
  private final long rowBytes;
  private final int lanes;

  /** Takes the first so many rows of the order. */
  RowPieces(DeviceWork work, DecodedRun run, DeviceColumns columns, long order, int rows) {
    this.rows = rows;
    this.work = work;
    this.columns = columns;
    this.order = order;
    ends = columns.measure(work, order, rows, Integer.MAX_VALUE).ends();
    rowBytes = rows == columns.rows() ? run.rowBytes() : RunningSums.total(work, ends, rows);
    long meanWords = rowBytes / Long.BYTES / rows;
    int fewest = columns.schema().widths().contains(Column.VARIABLE) ? FEWEST_LANES_FOR_BINARY : 1;
    lanes =
        run.hasHugeRow()
            ? WARP_LANES
            : (int) Math.min(WARP_LANES, Math.max(fewest, Long.highestOneBit(meanWords)));
  }

  /**
   * A row has a size and an end, and then either an entry in the list of pieces or its place in
   * one.
   */
  static long deviceBytes(RunSize size) {
    return (2L * Integer.BYTES + PIECE_START_BYTES) * size.rows() + size.rowBytes();
  }

  /**
   * Gives the sink every piece but the last, which it leaves in the transfer buffer and returns.
   */
  RowPiece download(DeviceMeter meter, Scratch transfer, RowSink sink) {
    List<RowPiece> pieces = cut(transfer.bytes() - SPARE_BYTES);
    long mostBytes = pieces.stream().mapToLong(RowPiece::bytes).max().orElseThrow();
    transfer.require(mostBytes + ALIGNMENT);
    long built = work.take(mostBytes);
    build(pieces.get(0), built);
    work.stream().await();
    for (int i = 0; ; i++) {
      RowPiece piece = pieces.get(i);
      meter.copy(work, () -> work.stream().download(built, transfer.address(), piece.bytes()));
      if (i == pieces.size() - 1) {
        return piece;
      }
      // The device builds the next piece while the sink reads this one.
      build(pieces.get(i + 1), built);
      piece.give(sink, transfer, false);
    }
  }

  private List<RowPiece> cut(long pieceBytes) {
    long bytes = rowBytes + (long) Integer.BYTES * rows;
    if (bytes <= pieceBytes) {
      return List.of(new RowPiece(0, rows, rowBytes));
    }
    // No two neighbours would fit together.
    int mostPieces = (int) Math.min(rows, 2 * bytes / pieceBytes + 1);
    long mark = work.mark();
    long list = work.take((long) PIECE_START_BYTES * mostPieces);
    work.launch(Kernel.CUT_PIECES, 1, KernelStruct.of(ends, rows, pieceBytes, list, mostPieces));
    ByteBuffer found = work.get(list, Math.multiplyExact(PIECE_START_BYTES, mostPieces));
    work.release(mark);
    List<RowPiece> pieces = new ArrayList<>();
    long end = rowBytes;
    for (int to = rows; to > 0; ) {
      int from = found.getInt();
      int start = found.getInt();
      pieces.add(new RowPiece(from, to, end - start));
      to = from;
      end = start;
    }
    Collections.reverse(pieces);
    return pieces;
  }

  private void build(RowPiece piece, long out) {
    work.launchOver(
        Kernel.BUILD_ROWS,
        (long) lanes * (piece.to() - piece.from()),
        columns
            .fields()
            .add(order, ends, KernelStruct.halves(piece.from(), piece.to()), lanes)
            .add(out, out + piece.rowsOffset()));
  }
}
