package dev.sortie.kernels;

import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.function.IntFunction;

/**
 * A type of number.
 *
 * @param <A> the Java array that holds such numbers
 */
public final class ElementType<A> {
  public static final ElementType<byte[]> INT8 = new ElementType<>(Kind.SIGNED, 1, byte[]::new);
  public static final ElementType<short[]> INT16 = new ElementType<>(Kind.SIGNED, 2, short[]::new);
  public static final ElementType<int[]> INT32 = new ElementType<>(Kind.SIGNED, 4, int[]::new);
  public static final ElementType<long[]> INT64 = new ElementType<>(Kind.SIGNED, 8, long[]::new);
  public static final ElementType<byte[]> UINT8 = INT8.unsigned();
  public static final ElementType<short[]> UINT16 = INT16.unsigned();
  public static final ElementType<int[]> UINT32 = INT32.unsigned();
  public static final ElementType<long[]> UINT64 = INT64.unsigned();
  public static final ElementType<float[]> FLOAT32 = new ElementType<>(Kind.FLOAT, 4, float[]::new);
  public static final ElementType<double[]> FLOAT64 =
      new ElementType<>(Kind.FLOAT, 8, double[]::new);

  final Kind kind;
  final int width;
  final IntFunction<A> newArray;

  private ElementType(Kind kind, int width, IntFunction<A> newArray) {
    this.kind = kind;
    this.width = width;
    this.newArray = newArray;
  }

  private ElementType<A> unsigned() {
    return new ElementType<>(Kind.UNSIGNED, width, newArray);
  }

  @Override
  public String toString() {
    return (kind == Kind.FLOAT ? "FLOAT" : kind == Kind.SIGNED ? "INT" : "UINT") + 8 * width;
  }
}
