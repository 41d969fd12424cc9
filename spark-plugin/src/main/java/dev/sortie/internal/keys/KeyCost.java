package dev.sortie.internal.keys;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.BitwiseOr;
import org.apache.spark.sql.catalyst.expressions.BitwiseXor;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Decides which keys are evaluated together. Spark evaluates a key only for rows that tie on all
 * the keys before it. Evaluating one sooner cannot be noticed if it is cheap and cannot throw.
 */
public final class KeyCost {
  /** These cannot throw, whatever their operands and Spark's ANSI mode. */
  private static final List<Class<?>> TOTAL =
      List.of(
          And.class,
          BinaryComparison.class,
          BitwiseAnd.class,
          BitwiseNot.class,
          BitwiseOr.class,
          BitwiseXor.class,
          CaseWhen.class,
          Coalesce.class,
          If.class,
          IsNotNull.class,
          IsNull.class,
          KnownFloatingPointNormalized.class,
          NormalizeNaNAndZero.class,
          Not.class,
          Or.class);

  /** These throw only where an integer or a decimal overflows. */
  private static final List<Class<?>> ARITHMETIC =
      List.of(Abs.class, Add.class, Multiply.class, Subtract.class, UnaryMinus.class);

  private KeyCost() {}

  /**
   * How many of an order's bound keys a back end can take: the first, whatever it costs, and the
   * free ones that follow it. It can take no collated or nested key.
   */
  static int eagerKeys(List<SortOrder> order) {
    if (order.isEmpty() || KeyWriter.isNeededFor(order.get(0).dataType())) {
      return 0;
    }
    return 1 + (int) order.stream().skip(1).takeWhile(key -> isFree(key.child())).count();
  }

  /** Whether it is cheap to evaluate, and to compare. */
  static boolean isFree(Expression value) {
    return isCheap(value) && !KeyWriter.isNeededFor(value.dataType());
  }

  /** Whether it is known to be quick and deterministic, and never to throw. */
  public static boolean isCheap(Expression value) {
    if (value instanceof BoundReference || value instanceof Literal) {
      return true;
    }
    if (value instanceof GetStructField field) {
      return isCheap(field.child());
    }
    return cannotThrow(value) && Scala.list(value.children()).stream().allMatch(KeyCost::isFree);
  }

  /** Whether evaluating it may well cost more than copying or encoding its value. */
  public static boolean isCostly(Expression value) {
    return !isQuick(value) && !KeyWriter.isNeededFor(value.dataType());
  }

  /** Whether it is quick to evaluate, though it may throw. */
  private static boolean isQuick(Expression value) {
    return isCheap(value)
        || (isPrimitiveNumber(value.dataType())
            && isAnyOf(ARITHMETIC, value)
            && Scala.list(value.children()).stream().allMatch(KeyCost::isQuick));
  }

  private static boolean cannotThrow(Expression operation) {
    DataType type = operation.dataType();
    if (operation instanceof Cast cast) {
      DataType from = cast.child().dataType();
      return isPrimitiveNumber(from) && isPrimitiveNumber(type) && Cast.canUpCast(from, type);
    }
    if (operation instanceof Remainder || operation instanceof Pmod) {
      return type instanceof IntegralType && isPositive(operation.children().last());
    }
    return isAnyOf(TOTAL, operation) || (isFloat(type) && isAnyOf(ARITHMETIC, operation));
  }

  private static boolean isAnyOf(List<Class<?>> classes, Expression operation) {
    return classes.stream().anyMatch(known -> known.isInstance(operation));
  }

  private static boolean isPositive(Expression value) {
    return value instanceof Literal literal
        && literal.value() instanceof Number number
        && number.longValue() > 0;
  }

  private static boolean isPrimitiveNumber(DataType type) {
    return type instanceof IntegralType || isFloat(type);
  }

  private static boolean isFloat(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }
}
