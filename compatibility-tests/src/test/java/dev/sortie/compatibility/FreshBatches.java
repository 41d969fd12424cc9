package dev.sortie.compatibility;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A source that hands out a new Arrow batch of one row each time, and leaves freeing it to its
 * reader.
 */
public final class FreshBatches implements TableProvider, SupportsRead, Scan, Batch {
  static final int BATCHES = 5;
  static final AtomicInteger CLOSED = new AtomicInteger();

  private static final StructType SCHEMA = new StructType().add("id", "long");

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return SCHEMA;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return this;
  }

  @Override
  public String name() {
    return "fresh";
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor cannot describe a table by a StructType.
  public StructType schema() {
    return SCHEMA;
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
    return SCHEMA;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return new InputPartition[] {new Whole()};
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Whole();
  }

  private record Whole() implements InputPartition, PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException();
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new FreshReader();
    }
  }

  private static final class FreshReader implements PartitionReader<ColumnarBatch> {
    private int given;

    @Override
    public boolean next() {
      return given++ < BATCHES;
    }

    @Override
    public ColumnarBatch get() {
      BigIntVector ids = new BigIntVector("id", new RootAllocator());
      ids.setSafe(0, given);
      ColumnVector counted =
          new ArrowColumnVector(ids) {
            @Override
            public void close() {
              CLOSED.incrementAndGet();
              super.close();
            }
          };
      // Spark ignores columns beyond the schema's, and Iceberg has given such.
      ColumnVector spare = new OnHeapColumnVector(1, DataTypes.LongType);
      return new ColumnarBatch(new ColumnVector[] {counted, spare}, 1);
    }

    @Override
    public void close() {}
  }
}
