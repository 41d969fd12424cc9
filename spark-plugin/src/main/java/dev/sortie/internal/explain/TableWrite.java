package dev.sortie.internal.explain;

import dev.sortie.internal.compat.TableWriterFields;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SessionState;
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

  private static LogicalPlan withColumnsOf(LogicalPlan table, LogicalPlan rows) {
    List<String> names = List.of(table.schema().fieldNames());
    List<Attribute> kept =
        Scala.list(rows.output()).stream()
            .filter(column -> names.stream().anyMatch(column.name()::equalsIgnoreCase))
            .toList();
    return new Project(Scala.<NamedExpression>seq(kept), rows);
  }

  static UnplannedWrite asCreate(SessionState session, TableWriterFields writer) {
    return UnplannedWrite.ofTable(
        writer.rows().queryExecution().analyzed(),
        session.analyzer().execute(new UnresolvedIdentifier(Scala.seq(writer.table()), false)),
        writer.partitioning(),
        writer.provider(),
        writer.properties(),
        writer.options());
  }
}
