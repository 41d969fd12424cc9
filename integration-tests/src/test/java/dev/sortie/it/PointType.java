package dev.sortie.it;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** A user-defined type that is stored as a struct. */
public final class PointType extends UserDefinedType<PointType.Point> {
  private static final long serialVersionUID = 1;

  public record Point(int x, double y) {}

  @Override
  public DataType sqlType() {
    return new StructType().add("x", "int", false).add("y", "double", false);
  }

  @Override
  public Object serialize(Point point) {
    return new GenericInternalRow(new Object[] {point.x(), point.y()});
  }

  @Override
  public Point deserialize(Object stored) {
    return new Point(((InternalRow) stored).getInt(0), ((InternalRow) stored).getDouble(1));
  }

  @Override
  public Class<Point> userClass() {
    return Point.class;
  }
}
