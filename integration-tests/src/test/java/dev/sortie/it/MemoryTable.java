package dev.sortie.it;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Option;

/** A connector's table that hands over given partitions, as rows or in batches of a given size. */
final class MemoryTable implements SupportsRead, Scan, Batch {
  static final int AS_ROWS = 0;

  private final StructType schema;
  private final List<List<InternalRow>> partitions;
  private final int batchRows;

  private MemoryTable(StructType schema, List<List<InternalRow>> partitions, int batchRows) {
    this.schema = schema;
    this.partitions = partitions;
    this.batchRows = batchRows;
  }

  static Dataset<Row> of(
      SparkSession spark, StructType schema, List<List<InternalRow>> partitions, int batchRows) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) spark,
        DataSourceV2Relation.create(
            new MemoryTable(schema, partitions, batchRows), Option.empty(), Option.empty()));
  }

  @Override
  public String name() {
    return "memory";
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor cannot describe a table by a StructType.
  public StructType schema() {
    return schema;
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return () -> this;
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return partitions.stream()
        .map(rows -> new Part(new ArrayList<>(rows)))
        .toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(schema, batchRows);
  }

  private record Part(List<InternalRow> rows) implements InputPartition {}

  private record Readers(StructType schema, int batchRows) implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return batchRows != AS_ROWS;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new Reader<>(((Part) partition).rows().iterator());
    }

    /** The last batch may be empty. */
    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      List<InternalRow> rows = ((Part) partition).rows();
      return new Reader<>(
          IntStream.iterate(0, from -> from <= rows.size(), from -> from + batchRows)
              .mapToObj(from -> batch(rows.subList(from, Math.min(from + batchRows, rows.size()))))
              .iterator());
    }

    private ColumnarBatch batch(List<InternalRow> rows) {
      BoxedVector struct = new BoxedVector(schema, rows);
      return new ColumnarBatch(
          IntStream.range(0, schema.size()).mapToObj(struct::getChild).toArray(ColumnVector[]::new),
          rows.size());
    }
  }

  private static final class Reader<T> implements PartitionReader<T> {
    private final Iterator<T> items;
    private T current;

    Reader(Iterator<T> items) {
      this.items = items;
    }

    @Override
    public boolean next() {
      current = items.hasNext() ? items.next() : null;
      return current != null;
    }

    @Override
    public T get() {
      return current;
    }

    @Override
    public void close() {}
  }
}
