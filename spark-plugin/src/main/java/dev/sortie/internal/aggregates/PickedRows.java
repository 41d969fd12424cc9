package dev.sortie.internal.aggregates;

import static dev.sortie.internal.keys.RowLayout.bind;

import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.KeyEvaluator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import scala.Option;
import scala.math.BigInt;

/**
 * An aggregate's input rows, one for each group, which stand for Spark's rows of keys and buffers.
 * They stay as they are for as long as they can, so that no struct is built before it is needed.
 */
public final class PickedRows {
  private final List<Attribute> columns;
  private final OneRow choice;

  /** Spark's row of keys and buffers, bound to a row that {@link BestRows} gives. */
  private final List<Expression> buffers = new ArrayList<>();

  /** The same for the keys and the functions' values. */
  private final List<Expression> values = new ArrayList<>();

  /** Those where the order is not null. */
  private final List<Expression> usualValues = new ArrayList<>();

  /** Null for a group that {@code min_by} or {@code max_by} finds no row in. */
  private final Optional<Expression> nullableOrder;

  /** For an aggregate with no {@linkplain PickingFunctions#refusal refusal}. */
  public PickedRows(SortAggregateExec aggregate) {
    columns = Scala.list(aggregate.child().output());
    List<Expression> keys =
        Scala.list(aggregate.groupingExpressions()).stream()
            .map(
                key -> bind(key instanceof Alias alias ? alias.child() : (Expression) key, columns))
            .toList();
    List<RowPick> picks = boundPicks(aggregate, keys.size());
    RowPick leader = PickingFunctions.leader(picks);
    choice = OneRow.of(columns, keys, leader.keys(), leader.laterWinsTies());
    nullableOrder =
        leader
            .order()
            .filter(order -> order.nullable() && !leader.isExtremum())
            .filter(order -> !PickingFunctions.readsBuffers(aggregate));
    for (int i = 0; i < keys.size(); i++) {
      Expression key = keys.get(i);
      values.add(
          choice.hasCollatedKey()
              ? new BoundReference(columns.size() + i, key.dataType(), key.nullable())
              : key);
    }
    buffers.addAll(values);
    usualValues.addAll(values);
    for (RowPick pick : picks) {
      Expression value =
          nullableOrder.map(order -> Structs.nullWith(order, pick.value())).orElse(pick.value());
      usualValues.add(pick.value());
      values.add(value);
      buffers.addAll(pick.buffer(value));
    }
  }

  private List<RowPick> boundPicks(SortAggregateExec aggregate, int keys) {
    List<RowPick> bound = new ArrayList<>();
    int field = keys;
    for (RowPick pick : PickingFunctions.picks(aggregate)) {
      if (PickingFunctions.readsBuffers(aggregate)) {
        int last = field + pick.buffer(pick.value()).size() - 1;
        bound.add(pick.of(column(field), order -> column(last)));
        field = last + 1;
      } else {
        bound.add(pick.of(bind(pick.value(), columns), order -> bind(order, columns)));
      }
    }
    return bound;
  }

  private Expression column(int index) {
    return new BoundReference(index, columns.get(index).dataType(), columns.get(index).nullable());
  }

  public OneRow choice() {
    return choice;
  }

  /** What the choice evaluates. */
  public List<SortOrder> keys() {
    return Stream.concat(choice.layout().allKeys().stream(), choice.rankingKeys().stream())
        .toList();
  }

  /**
   * Whether an exchange can carry them in place of Spark's rows: their keys are quick to find
   * again, and they hold nothing that those would not.
   */
  public boolean suitAnExchange() {
    List<Expression> carried =
        Stream.concat(usualValues.stream(), choice.rankingKeys().stream().map(SortOrder::child))
            .flatMap(value -> Structs.fields(value).stream())
            .toList();
    return choice.layout().hasOnlyFreeKeys()
        && !choice.hasCollatedKey()
        && IntStream.range(0, columns.size())
            .allMatch(
                i ->
                    UnsafeRow.isFixedLength(columns.get(i).dataType())
                        || carried.contains(column(i)));
  }

  /** Sends each where a partitioning of Spark's rows would. */
  public Routing routing(HashPartitioning hash, List<Attribute> bufferRow) {
    List<Expression> keys =
        Scala.list(hash.expressions()).stream()
            .map(key -> Structs.substitute(bind(key, bufferRow), buffers))
            .toList();
    return Routing.hash(columns, new HashPartitioning(Scala.seq(keys), hash.numPartitions()));
  }

  /**
   * The size of Spark's rows. Of a column of varying length that they hold twice, it is a guess.
   */
  public Statistics asBuffers(Statistics own) {
    long more =
        rowBytes(buffers)
            - rowBytes(IntStream.range(0, columns.size()).mapToObj(this::column).toList());
    BigInt bytes = own.sizeInBytes().$plus(own.rowCount().get().$times(BigInt.apply(more)));
    return new Statistics(bytes, own.rowCount(), own.attributeStats(), own.isRuntime());
  }

  private static long rowBytes(List<Expression> fields) {
    return UnsafeRow.calculateBitSetWidthInBytes(fields.size())
        + fields.stream().mapToLong(field -> Long.BYTES + variableBytes(field)).sum();
  }

  private static long variableBytes(Expression field) {
    if (field instanceof If guarded) {
      return variableBytes(guarded.falseValue());
    }
    if (field instanceof CreateNamedStruct struct) {
      return rowBytes(Scala.list(struct.valExprs()));
    }
    return UnsafeRow.isFixedLength(field.dataType()) ? 0 : field.dataType().defaultSize();
  }

  /** Makes Spark's rows of keys and buffers of them. */
  public RDD<InternalRow> asBuffers(RDD<InternalRow> rows) {
    return project(rows, buffers, false);
  }

  /** Makes of them the output of an aggregate's last step. */
  public RDD<InternalRow> asResults(RDD<InternalRow> rows, SortAggregateExec last) {
    List<Attribute> input = new ArrayList<>();
    Scala.list(last.groupingExpressions()).forEach(key -> input.add(key.toAttribute()));
    input.addAll(Scala.list(last.aggregateAttributes()));
    List<Expression> results =
        Scala.list(last.resultExpressions()).stream()
            .map(result -> bind((Expression) result, input))
            .toList();
    boolean areTheRows =
        !choice.hasCollatedKey()
            && results.size() == columns.size()
            && IntStream.range(0, results.size())
                .allMatch(i -> Structs.substitute(results.get(i), usualValues).equals(column(i)));
    return project(
        rows, results.stream().map(each -> Structs.substitute(each, values)).toList(), areTheRows);
  }

  /** If the fields are those of the row unless its order is null, it is mostly not copied. */
  private RDD<InternalRow> project(
      RDD<InternalRow> rows, List<Expression> fields, boolean areTheRows) {
    List<Expression> output = List.copyOf(fields);
    Expression order = nullableOrder.orElse(null);
    if (areTheRows && order == null) {
      return rows;
    }
    int orderField = areTheRows && order instanceof BoundReference field ? field.ordinal() : -1;
    return Scala.mapPartitions(
        rows,
        InternalRow.class,
        (index, some) -> {
          UnsafeProjection projection = KeyEvaluator.projection(output, index);
          return some.map(
              row -> orderField < 0 || row.isNullAt(orderField) ? projection.apply(row) : row);
        });
  }

  /** The aggregate that gives a projection's output, if the two only rename and read fields. */
  public static Optional<SortAggregateExec> absorb(ProjectExec project, SortAggregateExec last) {
    List<NamedExpression> results = Scala.list(last.resultExpressions());
    List<NamedExpression> wanted = Scala.list(project.projectList());
    if (wanted.stream().allMatch(Attribute.class::isInstance)
        || !Stream.concat(results.stream(), wanted.stream())
            .allMatch(column -> Structs.isRead((Expression) column))) {
      return Optional.empty();
    }
    List<Expression> sources =
        results.stream()
            .map(each -> each instanceof Alias alias ? alias.child() : (Expression) each)
            .toList();
    List<NamedExpression> merged = new ArrayList<>();
    for (NamedExpression column : wanted) {
      Expression value =
          Structs.substitute(bind((Expression) column, Scala.list(last.output())), sources);
      merged.add(
          new Alias(
              value,
              column.name(),
              column.exprId(),
              column.qualifier(),
              Option.apply(column.metadata()),
              Scala.seq(List.of())));
    }
    return Optional.of(
        new SortAggregateExec(
            last.requiredChildDistributionExpressions(),
            last.isStreaming(),
            last.numShufflePartitions(),
            last.groupingExpressions(),
            last.aggregateExpressions(),
            last.aggregateAttributes(),
            last.initialInputBufferOffset(),
            Scala.seq(merged),
            last.child()));
  }
}
