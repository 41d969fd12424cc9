package dev.sortie.internal.rows;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an operator's rows become: first the payload, one for each of the input's, and
 * then a hidden one for each eager key that is computed, collated or nested. Eager keys are the
 * leading ones, which every row is ordered by. The later keys are left to whatever breaks ties.
 */
public final class RowLayout implements Serializable {
  private static final long serialVersionUID = 1L;

  final List<BoundReference> payload;
  final List<Expression> hidden = new ArrayList<>();
  final @Nullable BoundTies boundTies;

  private final List<SortOrder> order;
  private final List<SortSchema.Key> keys = new ArrayList<>();

  public RowLayout(List<Attribute> input, List<SortOrder> sortOrder, int eagerKeys) {
    this(payloadOf(input), bind(sortOrder, input), eagerKeys, null);
  }

  private RowLayout(
      List<BoundReference> payload,
      List<SortOrder> order,
      int eagerKeys,
      @Nullable BoundTies boundTies) {
    this.payload = payload;
    this.order = order;
    this.boundTies = boundTies;
    for (SortOrder key : order.subList(0, eagerKeys)) {
      keys.add(keyIn(columnFor(key), key));
    }
  }

  /** A sort's or top-k's, whose eager keys are the {@linkplain KeyCost#levels first level}. */
  public static RowLayout ofSort(List<Attribute> input, List<SortOrder> sortOrder) {
    List<SortOrder> order = bind(sortOrder, input);
    int eagerKeys = KeyCost.levels(order).stream().findFirst().map(List::size).orElse(0);
    return new RowLayout(payloadOf(input), order, eagerKeys, null);
  }

  /**
   * A range exchange's. Spark's evaluates every key of every row, so all are eager.
   *
   * @param bounds ascending rows of the keys' values
   */
  public static RowLayout ofRanges(
      List<Attribute> input, List<SortOrder> sortOrder, List<UnsafeRow> bounds) {
    List<SortOrder> order = bind(sortOrder, input);
    return new RowLayout(
        payloadOf(input), order, order.size(), BoundTies.of(order, bounds).orElse(null));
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

  static SortSchema.Key keyIn(int column, SortOrder key) {
    return new SortSchema.Key(
        column, key.direction() instanceof Descending$, key.nullOrdering() instanceof NullsFirst$);
  }

  /** To be compared with bounds, the hidden columns must be all the keys. */
  private int columnFor(SortOrder key) {
    if (boundTies == null && isPlain(key)) {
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

  List<DataType> payloadTypes() {
    return payload.stream().map(BoundReference::dataType).toList();
  }

  public boolean hasHiddenColumns() {
    return !hidden.isEmpty();
  }

  List<DataType> hiddenTypes() {
    return hidden.stream().map(Expression::dataType).toList();
  }

  public List<SortOrder> allKeys() {
    return order;
  }

  public List<SortOrder> eagerKeys() {
    return order.subList(0, keys.size());
  }

  public List<SortOrder> laterKeys() {
    return order.subList(keys.size(), order.size());
  }

  /** Whether every key is cheap, cannot fail, and is neither collated nor nested. */
  public boolean hasOnlyFreeKeys() {
    return order.stream().map(SortOrder::child).allMatch(KeyCost::isFree);
  }

  public boolean keysMayFail() {
    return !order.stream().map(SortOrder::child).allMatch(KeyCost::isCheap);
  }

  /**
   * Whether sorted rows must bring their eager keys along for ties to be found, since those are not
   * to be evaluated again.
   */
  public boolean carriesKeys() {
    return !laterKeys().isEmpty()
        && !eagerKeys().stream().map(SortOrder::child).allMatch(KeyCost::isQuickToRepeat);
  }

  public SortSchema schema() {
    List<ColumnType> columns = new ArrayList<>(Storage.columnTypes(payloadTypes()));
    columns.addAll(Storage.columnTypes(hiddenTypes()));
    return new SortSchema(columns, payload.size(), keys);
  }

  /** Whether this order of the same rows begins with a plain column, and with all of the other. */
  public boolean refines(RowLayout other) {
    return isPlain(order.get(0))
        && order.size() >= other.order.size()
        && IntStream.range(0, other.order.size())
            .allMatch(i -> isSameKey(order.get(i), other.order.get(i)));
  }

  private static boolean isSameKey(SortOrder left, SortOrder right) {
    return isSameValue(left.child(), right.child()) && keyIn(0, left).equals(keyIn(0, right));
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
    return new RowLayout(payload, order, plainKeys, null);
  }

  public int fields() {
    return payload.size();
  }

  /** Spark's own comparator of input rows. */
  public BaseOrdering sparkOrdering() {
    return orderingOf(order);
  }

  /** The same, by the eager keys alone. */
  public BaseOrdering eagerOrdering() {
    return orderingOf(eagerKeys());
  }

  static BaseOrdering orderingOf(List<SortOrder> boundKeys) {
    return RowOrdering.create(Scala.seq(boundKeys), Scala.seq(List.of()));
  }
}
