package dev.sortie.internal.groups;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.partition.HeldBatches;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.RowSourceIterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Gives a sort only the rows whose {@linkplain GroupLeaders fates} are undecided. A row that is the
 * only wanted one of its group goes straight to the exchange, as columns.
 *
 * <p>Any row may be beaten by the last, so it holds the exchange's batches until the input ends. If
 * they outgrow memory, or most are undecided, it stops, and the sort gets all but the beaten.
 */
final class SortBypass implements InputCursor, AutoCloseable {
  /** Fewer rows say little of how many will be undecided. */
  private static final int TRIAL_ROWS = 1 << 14;

  private static final int MOST_ROWS = 1 << 28;

  /** With a larger share undecided, holding all the rows costs more than sorting the others. */
  private static final double MOST_UNDECIDED_SHARE = 0.75;

  private final InputCursor input;
  private final BatchLoader exchange;
  private final OperatorContext context;
  private final HeldBatches held;
  private final GroupLeaders leaders;
  private final BlockCodec codec;
  private final RowBatch decoded = new RowBatch();
  private final UnsafeRow row;
  private int[] wanted = new int[0];
  private int[] undecided = new int[0];
  private boolean holdsAll;
  private int releasedRows;
  private long bypassedRows;

  SortBypass(InputCursor input, GroupLimit limit, BatchLoader exchange, OperatorContext context) {
    this.input = input;
    this.exchange = exchange;
    this.context = context;
    leaders = new GroupLeaders(limit, context.store());
    codec = new BlockCodec(exchange.schema().withoutKeys());
    row = new UnsafeRow(limit.layout().fields());
    held = new HeldBatches(context, exchange.schema().columns());
  }

  /** Reads as much of the input as it can hold. This comes before the first {@link #feed}. */
  void hold() {
    HoldingSink sink = new HoldingSink();
    exchange.divert(
        sink::hold,
        () -> {
          while (sink.mayHoldMore && !holdsAll) {
            holdsAll = !input.feed(sink);
          }
        });
    leaders.finish();
  }

  long bypassedRows() {
    return bypassedRows;
  }

  @Override
  public boolean feed(InputSink sort) {
    if (held.isEmpty()) {
      return !holdsAll && input.feed(sort);
    }
    releaseBatch(sort);
    return true;
  }

  private void releaseBatch(InputSink sort) {
    int rows = held.rowsOfFirst();
    if (wanted.length < rows) {
      wanted = new int[rows];
      undecided = new int[rows];
    }
    int wantedRows = 0;
    int undecidedRows = 0;
    for (int i = 0; i < rows; i++) {
      byte fate = leaders.fateOf(releasedRows++);
      if (fate == GroupLeaders.LEADING && holdsAll) {
        wanted[wantedRows++] = i;
      } else if (fate != GroupLeaders.BEATEN) {
        undecided[undecidedRows++] = i;
      }
    }
    bypassedRows += wantedRows;
    if (wantedRows > 0) {
      exchange.addColumns(held.selectFromFirst(wanted, wantedRows));
    }
    if (undecidedRows > 0) {
      giveAsRows(held.selectFromFirst(undecided, undecidedRows), sort);
    }
    held.dropFirst();
  }

  private void giveAsRows(BatchView batch, InputSink sort) {
    codec.encode(
        batch,
        context.maxRunRows(),
        (block, length) -> {
          codec.decode(block, 0, decoded);
          for (int i = 0; i < decoded.rows(); i++) {
            RowSourceIterator.point(row, decoded, i);
            sort.addRow(row);
          }
        });
  }

  @Override
  public void close() {
    held.close();
  }

  /** Notes each row's keys on its way into a batch. */
  private final class HoldingSink implements InputSink {
    boolean mayHoldMore = true;

    @Override
    public void addRow(InternalRow added) {
      leaders.add(added);
      exchange.addRow(added);
    }

    @Override
    public void addBatch(ColumnarBatch batch) {
      for (int i = 0; i < batch.numRows(); i++) {
        leaders.add(batch.getRow(i));
      }
      exchange.addBatch(batch);
    }

    void hold(BatchView batch) {
      held.add(batch);
      leaders.judge();
      int rows = leaders.judgedRows();
      // The sort must find room for as much again, or the same rows would spill twice.
      long wantedBytes = 2 * (held.bytes() + leaders.bytes());
      mayHoldMore &=
          (rows < TRIAL_ROWS || leaders.undecidedRows() <= MOST_UNDECIDED_SHARE * rows)
              && rows < MOST_ROWS
              && context.store().canHold(wantedBytes);
    }
  }
}
