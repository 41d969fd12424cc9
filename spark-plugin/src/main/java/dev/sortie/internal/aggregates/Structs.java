package dev.sortie.internal.aggregates;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;

/** Rewrites expressions so that a struct is not built only to be taken apart. */
final class Structs {
  private Structs() {}

  /** The values that it is built of, at any depth, or else the value itself. */
  static List<Expression> fields(Expression value) {
    return value instanceof CreateNamedStruct struct
        ? Scala.<Expression>list(struct.valExprs()).stream()
            .flatMap(field -> fields(field).stream())
            .toList()
        : List.of(value);
  }

  /** Null where the condition is. */
  static Expression nullWith(Expression condition, Expression value) {
    return new If(new IsNull(condition), new Literal(null, value.dataType()), value);
  }

  /** Puts these values, which cannot fail, in place of the bound fields that it reads. */
  static Expression substitute(Expression bound, List<Expression> values) {
    if (bound instanceof BoundReference field) {
      return values.get(field.ordinal());
    }
    if (bound instanceof Alias alias) {
      return substitute(alias.child(), values);
    }
    Expression whole = bound.mapChildren(part -> substitute(part, values));
    return whole instanceof GetStructField field && isRead(bound)
        ? fieldOf(field.child(), field.ordinal()).orElse(whole)
        : whole;
  }

  /** Whether it computes nothing, so that leaving out a part of it can hide no error. */
  static boolean isRead(Expression value) {
    return (value instanceof Alias || value instanceof GetStructField)
        ? isRead(value.children().head())
        : value instanceof BoundReference || value instanceof Attribute;
  }

  private static Optional<Expression> fieldOf(Expression struct, int ordinal) {
    if (struct instanceof CreateNamedStruct built) {
      return Optional.of(built.valExprs().apply(ordinal));
    }
    return struct instanceof If choice
            && choice.predicate() instanceof IsNull test
            && choice.trueValue() instanceof Literal literal
            && literal.value() == null
        ? fieldOf(choice.falseValue(), ordinal).map(field -> nullWith(test.child(), field))
        : Optional.empty();
  }
}
