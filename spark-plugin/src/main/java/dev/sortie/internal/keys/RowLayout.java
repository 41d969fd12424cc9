package dev.sortie.internal.keys;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.vectors.ColumnForm;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The columns that an operator's rows become: first the payload, one for each of the input's, and
 * then a hidden one for each eager key that is computed. Eager keys are the leading ones, which a
 * back end orders every row by. The later keys are left to whatever breaks ties.
 */
public final class RowLayout implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Each costs every row, though few rows tie on so many. */
  private static final int MAX_EAGER_KEYS = 8;

  /** Of a computed binary, which would otherwise wait and spill beside its row. */
  private static final int EAGER_BINARY_BYTES = 16;

  public final List<BoundReference> payload;
  public final List<Expression> hidden = new ArrayList<>();

  /** If it has one, its only key is the range that this finds. */
  public final @Nullable RangeFinder rangeFinder;

  private final List<SortOrder> order;
  private final List<SortOrder> eagerKeys;

  /** How many of the order's keys the eager ones settle. */
  private final int settledKeys;

  private final List<KeyColumn> keys = new ArrayList<>();

  public RowLayout(List<Attribute> input, List<SortOrder> sortOrder, int eagerKeys) {
    this(bind(sortOrder, input), eagerKeys, payloadOf(input));
  }

  private RowLayout(List<SortOrder> order, int eagerKeys, List<BoundReference> payload) {
    this(payload, order, order.subList(0, eagerKeys), eagerKeys, null);
  }

  private RowLayout(
      List<BoundReference> payload,
      List<SortOrder> order,
      List<SortOrder> eagerKeys,
      int settledKeys,
      @Nullable RangeFinder rangeFinder) {
    this.payload = payload;
    this.order = order;
    this.eagerKeys = List.copyOf(eagerKeys);
    this.settledKeys = settledKeys;
    this.rangeFinder = rangeFinder;
    for (SortOrder key : eagerKeys) {
      keys.add(keyIn(columnFor(key), key));
    }
  }

  /** A sort's or top-k's, with {@linkplain KeyCost#eagerKeys as many eager keys as it can have}. */
  public static RowLayout ofSort(List<Attribute> input, List<SortOrder> sortOrder) {
    List<SortOrder> order = bind(sortOrder, input);
    return new RowLayout(order, KeyCost.eagerKeys(order), payloadOf(input));
  }

  /**
   * A range exchange's. Spark's evaluates every key of every row, so all are eager, unless a back
   * end cannot take them or they would make many hidden columns.
   *
   * @param bounds distinct ascending rows of the keys' values
   */
  public static RowLayout ofRanges(
      List<Attribute> input, List<SortOrder> sortOrder, List<UnsafeRow> bounds) {
    List<SortOrder> order = bind(sortOrder, input);
    if (order.stream().noneMatch(key -> KeyWriter.isNeededFor(key.dataType()))
        && order.stream().filter(key -> !isPlain(key)).count() <= MAX_EAGER_KEYS) {
      return new RowLayout(order, order.size(), payloadOf(input));
    }
    SortOrder range = withValue(order.get(0), new Literal(0, DataTypes.IntegerType));
    return new RowLayout(
        payloadOf(input), order, List.of(range), order.size(), new RangeFinder(order, bounds));
  }

  /** Whether its only key is the number of each row's range. */
  public boolean findsRanges() {
    return rangeFinder != null;
  }

  /** The same order with few eager keys, which end with the start of any computed binary. */
  public RowLayout withShortEagerKeys() {
    List<SortOrder> few = new ArrayList<>();
    for (SortOrder key : eagerKeys.subList(0, Math.min(eagerKeys.size(), MAX_EAGER_KEYS))) {
      if (!isPlain(key)
          && (key.dataType() instanceof StringType || key.dataType() instanceof BinaryType)) {
        few.add(withValue(key, startOf(key.child())));
        return new RowLayout(payload, order, few, few.size() - 1, null);
      }
      few.add(key);
    }
    return new RowLayout(order, few.size(), payload);
  }

  private static Expression startOf(Expression binary) {
    return new Substring(
        new Cast(binary, DataTypes.BinaryType, Option.empty()),
        new Literal(1, DataTypes.IntegerType),
        new Literal(EAGER_BINARY_BYTES, DataTypes.IntegerType));
  }

  public static SortOrder ascending(Expression value) {
    return new SortOrder(value, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.seq(List.of()));
  }

  public static SortOrder withValue(SortOrder key, Expression value) {
    return new SortOrder(value, key.direction(), key.nullOrdering(), Scala.seq(List.of()));
  }

  private static List<BoundReference> payloadOf(List<Attribute> input) {
    return IntStream.range(0, input.size())
        .mapToObj(i -> new BoundReference(i, input.get(i).dataType(), input.get(i).nullable()))
        .toList();
  }

  private static List<SortOrder> bind(List<SortOrder> sortOrder, List<Attribute> input) {
    var attributes = package$.MODULE$.AttributeSeq(Scala.seq(input));
    return sortOrder.stream()
        .map(key -> BindReferences.bindReference(key, attributes, false))
        .toList();
  }

  /** The same expression, over the fields of rows that have these columns. */
  public static Expression bind(Expression value, List<? extends Attribute> columns) {
    return BindReferences.bindReference(
        value, package$.MODULE$.AttributeSeq(Scala.<Attribute>seq(columns)), false);
  }

  private static KeyColumn keyIn(int column, SortOrder key) {
    return new KeyColumn(
        column,
        ColumnForm.of(key.dataType()).columnType.kind(),
        key.direction() instanceof Descending$,
        key.nullOrdering() instanceof NullsFirst$);
  }

  private int columnFor(SortOrder key) {
    if (isPlain(key)) {
      return ((BoundReference) key.child()).ordinal();
    }
    hidden.add(key.child());
    return payload.size() + hidden.size() - 1;
  }

  private static boolean isPlain(SortOrder key) {
    return key.child() instanceof BoundReference && !KeyWriter.isNeededFor(key.dataType());
  }

  /** Says why these keys are beyond Sortie, if they are. */
  public static Optional<String> refusal(List<SortOrder> sortOrder) {
    return sortOrder.stream()
        .filter(key -> !KeyWriter.canOrder(key.dataType()))
        .map(key -> "Sortie has no order for keys of type " + key.dataType().catalogString())
        .findFirst();
  }

  public List<DataType> payloadTypes() {
    return payload.stream().map(BoundReference::dataType).toList();
  }

  public boolean hasHiddenColumns() {
    return !hidden.isEmpty();
  }

  public List<DataType> hiddenTypes() {
    return hidden.stream().map(Expression::dataType).toList();
  }

  public List<SortOrder> allKeys() {
    return order;
  }

  public List<SortOrder> eagerKeys() {
    return eagerKeys;
  }

  public List<SortOrder> laterKeys() {
    return order.subList(settledKeys, order.size());
  }

  /** Whether every key is cheap, cannot fail, and is neither collated nor nested. */
  public boolean hasOnlyFreeKeys() {
    return order.stream().map(SortOrder::child).allMatch(KeyCost::isFree);
  }

  public boolean keysMayFail() {
    return !order.stream().map(SortOrder::child).allMatch(KeyCost::isCheap);
  }

  public SortSchema schema() {
    List<ColumnType> columns = new ArrayList<>(ColumnForm.columnTypes(payloadTypes()));
    columns.addAll(ColumnForm.columnTypes(hiddenTypes()));
    return new SortSchema(columns, payload.size(), keys);
  }

  /** Whether this order of the same rows needs no first key computed, and begins with the other. */
  public boolean refines(RowLayout other) {
    return (eagerKeys.isEmpty() || isPlain(order.get(0)))
        && order.size() >= other.order.size()
        && IntStream.range(0, other.order.size())
            .allMatch(i -> isSameKey(order.get(i), other.order.get(i)));
  }

  private static boolean isSameKey(SortOrder left, SortOrder right) {
    return isSameValue(left.child(), right.child())
        && left.direction().equals(right.direction())
        && left.nullOrdering().equals(right.nullOrdering());
  }

  /** Two plans may disagree on whether a column can be null. */
  private static boolean isSameValue(Expression left, Expression right) {
    if (left instanceof BoundReference one && right instanceof BoundReference other) {
      return one.ordinal() == other.ordinal();
    }
    return left.semanticEquals(right);
  }

  /** The same order with no hidden columns, so that an exchange's blocks are sorted as they are. */
  public RowLayout withPlainEagerKeys() {
    int plainKeys = (int) order.stream().takeWhile(RowLayout::isPlain).count();
    return new RowLayout(order, plainKeys, payload);
  }

  /** The same order with no eager key that could fail. */
  public RowLayout withCheapEagerKeys() {
    long cheapKeys = eagerKeys.stream().takeWhile(key -> KeyCost.isCheap(key.child())).count();
    return new RowLayout(order, (int) cheapKeys, payload);
  }

  /** For a reducer, which finds no ranges. */
  public RowLayout withoutBounds() {
    return new RowLayout(payload, order, eagerKeys, settledKeys, null);
  }

  public int fields() {
    return payload.size();
  }

  /** Spark's own comparator of input rows. */
  public BaseOrdering sparkOrdering() {
    return orderingOf(order);
  }

  public static BaseOrdering orderingOf(List<SortOrder> boundKeys) {
    return RowOrdering.create(Scala.seq(boundKeys), Scala.seq(List.of()));
  }
}
