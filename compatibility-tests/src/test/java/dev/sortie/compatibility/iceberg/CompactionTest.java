package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.parquet.draws.IcebergColumns;
import dev.sortie.compatibility.parquet.draws.IcebergColumns.IcebergColumn;
import dev.sortie.compatibility.plans.Dice;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Sortie spares a compaction: a second copy of its rows, and Iceberg's Z-order key. */
@Order(3)
class CompactionTest extends OneTable {
  private static final String OUR_KEY = "sortie_zorder(";
  private static final List<String> KEY_TYPES =
      List.of(
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "string",
          "string",
          "binary",
          "date",
          "timestamp",
          "timestamp_ntz",
          "boolean");

  @Test
  void samplesOnlyTheKeysAndKeepsNoInput() throws Exception {
    createOrdered();
    rows().writeTo(TABLE).append();
    spark.sql("ALTER TABLE " + TABLE + " ADD COLUMN more double");
    for (String order : List.of("id", "zorder(id, s)")) {
      List<String> plans = new CopyOnWriteArrayList<>();
      AtomicInteger shuffles = new AtomicInteger();
      SparkListener listener =
          new SparkListener() {
            @Override
            public void onOtherEvent(SparkListenerEvent event) {
              if (event instanceof SparkListenerSQLExecutionEnd end) {
                plans.add(end.qe().executedPlan().toString());
              }
            }

            @Override
            public void onStageCompleted(SparkListenerStageCompleted event) {
              shuffles.addAndGet(event.stageInfo().shuffleDepId().isDefined() ? 1 : 0);
            }
          };
      warehouse.tasks.awaitIdle(spark.sparkContext());
      spark.sparkContext().addSparkListener(listener);
      spark.sql(
          ("CALL ice.system.rewrite_data_files(table => '%s', strategy => 'sort', sort_order => '%s',"
                  + " options => map('rewrite-all', 'true', 'target-file-size-bytes', '50000'))")
              .formatted(TABLE, order));
      warehouse.tasks.awaitIdle(spark.sparkContext());
      spark.sparkContext().removeSparkListener(listener);
      assertEquals(1, shuffles.get(), order);
      assertEquals(order.startsWith("zorder"), plans.toString().contains(OUR_KEY), plans::toString);
      List<Row> files = warehouse.read("SELECT record_count FROM " + TABLE + ".files");
      assertTrue(
          files.size() > 1 && files.stream().allMatch(file -> file.getLong(0) > 500),
          files::toString);
    }
    spark.sql("ALTER TABLE " + TABLE + " DROP COLUMN more");
    assertHoldsTheRows();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void givesIcebergsKeysToTheByte(boolean generatesCode) throws Exception {
    spark.conf().set("spark.sql.codegen.wholeStage", generatesCode);
    spark
        .conf()
        .set("spark.sql.codegen.factoryMode", generatesCode ? "CODEGEN_ONLY" : "NO_CODEGEN");
    try {
      for (int seed = 0; seed < 12; seed++) {
        checkKeys(new Dice(generatesCode ? seed : -seed));
      }
    } finally {
      spark.conf().unset("spark.sql.codegen.wholeStage");
      spark.conf().unset("spark.sql.codegen.factoryMode");
    }
  }

  private void checkKeys(Dice dice) throws Exception {
    // Iceberg 1.11 fails on a null boolean, so such a key stays its own.
    List<String> types =
        KEY_TYPES.subList(
            0, KEY_TYPES.size() - (Warehouse.icebergVersion().startsWith("1.11.") ? 1 : 0));
    List<IcebergColumn> columns =
        IntStream.range(0, dice.between(1, 8))
            .mapToObj(
                i ->
                    IcebergColumns.of(
                        dice,
                        DataTypes.createStructField(
                            "c" + i, DataType.fromDDL(dice.among(types)), true),
                        400,
                        30))
            .toList();
    StructType schema =
        new StructType(columns.stream().map(IcebergColumn::field).toArray(StructField[]::new));
    warehouse.offer(
        "input",
        schema,
        Stream.<InternalRow>generate(
                () ->
                    new GenericInternalRow(
                        columns.stream().map(column -> column.values().get()).toArray()))
            .limit(400)
            .toList());
    Column key =
        zOrder(
            schema,
            dice.oneOf(1, 3, 8, 8, 21),
            dice.oneOf(1, 11, Integer.MAX_VALUE, Integer.MAX_VALUE));
    Supplier<Dataset<Row>> keys =
        () -> spark.table("input").withColumn("z", key).selectExpr("hex(z)");
    Dataset<Row> ours = keys.get();
    assertIterableEquals(
        warehouse.withoutSortie(() -> keys.get().collectAsList()),
        ours.collectAsList(),
        schema.toDDL());
    assertTrue(ours.queryExecution().executedPlan().toString().contains(OUR_KEY), schema.toDDL());
  }

  /** As Iceberg's rewrite builds it. */
  private static Column zOrder(StructType schema, int textBytes, int keyBytes)
      throws ReflectiveOperationException {
    var constructor =
        Class.forName("org.apache.iceberg.spark.actions.SparkZOrderUDF")
            .getDeclaredConstructor(int.class, int.class, int.class);
    constructor.setAccessible(true);
    Object functionsOf = constructor.newInstance(schema.size(), textBytes, keyBytes);
    Column[] parts = new Column[schema.size()];
    for (int i = 0; i < parts.length; i++) {
      StructField field = schema.fields()[i];
      parts[i] =
          (Column)
              MethodUtils.invokeMethod(
                  functionsOf,
                  true,
                  "sortedLexicographically",
                  functions.col(field.name()),
                  field.dataType());
    }
    return (Column)
        MethodUtils.invokeMethod(functionsOf, true, "interleaveBytes", functions.array(parts));
  }
}
