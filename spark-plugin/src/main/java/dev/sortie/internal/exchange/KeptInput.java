package dev.sortie.internal.exchange;

import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.rows.OperatorInput;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;

/**
 * An input that is computed once, however often it is read. Each partition is kept as a map output,
 * and read back whole and in order.
 *
 * <p>A cache would not do: after a retry that gave other rows, Spark would mix its old partitions
 * with new ones. For a shuffle it reruns the later stages, or aborts.
 */
public final class KeptInput {
  private KeptInput() {}

  public static OperatorInput of(
      OperatorInput input,
      List<Attribute> columns,
      OperatorSetup setup,
      Shuffles.RowChecksums checksums) {
    ShufflePartitionSpec[] eachMap = new ShufflePartitionSpec[input.partitions()];
    Arrays.setAll(eachMap, map -> new PartialMapperPartitionSpec(map, 0, 1));
    return OperatorInput.ofRows(
        new BlockShuffle(input, Routing.single(columns), setup, checksums).read(eachMap));
  }
}
