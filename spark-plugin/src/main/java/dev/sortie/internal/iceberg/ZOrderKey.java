package dev.sortie.internal.iceberg;

import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** One expression in place of Iceberg's functions for a Z-order key. */
final class ZOrderKey extends Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<Expression> columns;
  private final ZOrderBytes bytes;

  ZOrderKey(List<Expression> columns, ZOrderBytes bytes) {
    this.columns = columns;
    this.bytes = bytes;
  }

  @Override
  public Object eval(InternalRow row) {
    return bytes.apply(columns.stream().map(column -> column.eval(row)).toArray());
  }

  /** The code names only the JDK's classes, since Spark may share it between class loaders. */
  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String function = context.addReferenceObj("zOrder", bytes, Function.class.getName());
    String values = context.freshName("values");
    StringBuilder code =
        new StringBuilder("Object[] %s = new Object[%s];\n".formatted(values, columns.size()));
    for (int i = 0; i < columns.size(); i++) {
      ExprCode column = columns.get(i).genCode(context);
      code.append(
          "%s\nif (!%s) { %s[%s] = %s; }\n"
              .formatted(column.code(), column.isNull(), values, i, column.value()));
    }
    code.append("byte[] %s = (byte[]) %s.apply(%s);".formatted(result.value(), function, values));
    return result.copy(
        new CodeBlock(Scala.seq(List.of(code.toString())), Scala.seq(List.of())),
        FalseLiteral$.MODULE$,
        result.value());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public String prettyName() {
    return "sortie_zorder";
  }

  @Override
  public Seq<Expression> children() {
    return Scala.seq(columns);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new ZOrderKey(Scala.list(children.toList()), bytes);
  }

  @Override
  @SuppressWarnings("unchecked")
  public Expression makeCopy(Object[] arguments) {
    return new ZOrderKey(Scala.list((Seq<Expression>) arguments[0]), bytes);
  }

  @Override
  public Expression clone() {
    return new ZOrderKey(columns.stream().map(Expression::clone).toList(), bytes);
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.<Tuple2<String, JValue>>seq(List.of()).toList();
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return List.of(children()).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof ZOrderKey;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ZOrderKey same
        && columns.equals(same.columns)
        && bytes.equals(same.bytes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(columns, bytes);
  }
}
