package dev.sortie.internal.keys;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CodeGeneratorWithInterpretedFallback;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;

/**
 * Evaluates values as Spark's comparator does. Its usual projection evaluates a repeated
 * subexpression first, and so raises errors that an {@code AND} or an {@code OR} guards against.
 */
final class UnsharedProjection
    extends CodeGeneratorWithInterpretedFallback<List<Expression>, UnsafeProjection> {
  @Override
  public UnsafeProjection createCodeGeneratedObject(List<Expression> values) {
    return GenerateUnsafeProjection.generate(Scala.<Expression>seq(values), false);
  }

  @Override
  public UnsafeProjection createInterpretedObject(List<Expression> values) {
    return InterpretedUnsafeProjection.createProjection(Scala.<Expression>seq(values));
  }
}
