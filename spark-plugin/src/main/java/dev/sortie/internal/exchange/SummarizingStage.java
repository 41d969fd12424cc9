package dev.sortie.internal.exchange;

import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.OperatorInput;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.CollectionAccumulator;
import scala.Tuple2;

/**
 * Summarizes each partition as a map stage reads it. The summaries reach the driver with the tasks'
 * results, since Spark cannot roll a shuffle back once a result stage has read it.
 */
final class SummarizingStage implements OperatorInput.CursorStage {
  private static final long serialVersionUID = 1L;

  private final PartitionSummary.Summarizer summarizer;
  private final BitSet sources;
  private final boolean passesRowsOn;

  /** By partition. Of classes that the driver can read without the session's jars. */
  private final CollectionAccumulator<Tuple2<Integer, byte[]>> summaries;

  /** Reads only these partitions. */
  SummarizingStage(
      SparkContext context,
      PartitionSummary.Summarizer summarizer,
      IntStream sources,
      boolean passesRowsOn) {
    this.summarizer = summarizer;
    this.sources = sources.collect(BitSet::new, BitSet::set, BitSet::or);
    this.passesRowsOn = passesRowsOn;
    summaries = context.collectionAccumulator();
  }

  @Override
  public InputCursor open(int source, InputCursor input) {
    if (!sources.get(source)) {
      return sink -> false;
    }
    PartitionSummary summary = summarizer.open(source);
    BothSinks both = new BothSinks(summary);
    return sink -> {
      both.second = sink;
      boolean more = input.feed(passesRowsOn ? both : summary);
      if (!more) {
        summaries.add(new Tuple2<>(source, summary.toBytes()));
      }
      return more;
    };
  }

  /** Once the stage has run: one for each partition, in order, however many attempts it had. */
  List<byte[]> takeSummaries() {
    SortedMap<Integer, byte[]> bySource = new TreeMap<>();
    summaries.value().forEach(each -> bySource.put(each._1(), each._2()));
    summaries.reset();
    return List.copyOf(bySource.values());
  }

  private static final class BothSinks implements InputSink {
    final InputSink first;

    @SuppressWarnings("NullAway.Init") // Set before each use.
    InputSink second;

    BothSinks(InputSink first) {
      this.first = first;
    }

    @Override
    public void addRow(InternalRow row) {
      first.addRow(row);
      second.addRow(row);
    }

    @Override
    public void addBatch(ColumnarBatch batch) {
      first.addBatch(batch);
      second.addBatch(batch);
    }
  }
}
