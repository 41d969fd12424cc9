package dev.sortie.internal.explain;

import dev.sortie.internal.compat.TableWriterFields;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Reverse;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import scala.collection.immutable.Map;

/** What {@code writeTo} would do. It has not been told yet whether to append, create or replace. */
final class TableWrite {
  private TableWrite() {}

  /** Empty if the table does not exist, or the writer has been told how to make it. */
  static Optional<LogicalPlan> asAppend(SessionState session, TableWriterFields writer) {
    if (!writer.provider().isEmpty()
        || !writer.partitioning().isEmpty()
        || writer.properties().nonEmpty()) {
      return Optional.empty();
    }
    LogicalPlan table = session.analyzer().execute(writer.target());
    if (!table.resolved()) {
      return Optional.empty();
    }
    LogicalPlan rows = writer.rows().queryExecution().analyzed();
    Map<String, String> options = writer.options();
    if (takesAnySchema(table)) {
      // Iceberg would add the new columns to the table as it plans the write.
      options =
          Scala.updated(Scala.updated(options, "merge-schema", "false"), "mergeSchema", "false");
      rows = withColumnsOf(table, rows);
    }
    return Optional.of(writer.append(rows, options));
  }

  private static boolean takesAnySchema(LogicalPlan table) {
    return table.exists(
        node -> node instanceof NamedRelation named && named.skipSchemaResolution());
  }

  /** The plan is never run. It keeps each column in use, so that no sort is optimized away. */
  private static LogicalPlan withColumnsOf(LogicalPlan table, LogicalPlan rows) {
    List<Attribute> given = Scala.list(rows.output());
    List<NamedExpression> kept = new ArrayList<>();
    for (StructField field : table.schema().fields()) {
      given.stream()
          .filter(column -> column.name().equalsIgnoreCase(field.name()))
          .forEach(column -> kept.add(asField(column, field)));
    }
    Expression usesAll = new IsNotNull(opaque(DataTypes.IntegerType, given));
    return new Project(Scala.seq(kept), new Filter(usesAll, rows));
  }

  private static NamedExpression asField(Attribute column, StructField field) {
    if (column.dataType().equals(field.dataType()) && (field.nullable() || !column.nullable())) {
      return column;
    }
    return new Alias(
        new KnownNotNull(opaque(field.dataType(), List.of(column))),
        column.name(),
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Scala.seq(List.of()));
  }

  /** A value of any type, which the optimizer must take to depend on the columns. */
  private static Expression opaque(DataType type, List<Attribute> columns) {
    Expression row = CreateStruct.apply(Scala.<Expression>seq(columns));
    return new GetArrayItem(
        new Literal(new GenericArrayData(new Object[0]), DataTypes.createArrayType(type)),
        new Size(new Reverse(new CreateArray(Scala.seq(List.of(row))))),
        /* failOnError= */ false);
  }

  static UnplannedWrite asCreate(SessionState session, TableWriterFields writer) {
    return UnplannedWrite.ofTable(
        writer.rows().queryExecution().analyzed(),
        session.analyzer().execute(new UnresolvedIdentifier(Scala.seq(writer.table()), false)),
        writer.partitioning(),
        writer.provider().isEmpty() ? session.conf().defaultDataSourceName() : writer.provider(),
        writer.properties(),
        writer.options());
  }
}
