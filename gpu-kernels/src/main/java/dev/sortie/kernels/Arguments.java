package dev.sortie.kernels;

import java.util.Objects;

/** The checks that operations share. Each message starts with the argument's name. */
final class Arguments {
  private final Device device;

  Arguments(Device device) {
    this.device = device;
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static void require(boolean holds, String format, Object... values) {
    if (!holds) {
      throw new IllegalArgumentException(format.formatted(values));
    }
  }

  static void order(Order order) {
    Objects.requireNonNull(order, "order");
  }

  static void length(Buffer<?> buffer, String name, long expected) {
    require(
        buffer.length() == expected,
        "%s must have %s elements, but has %s",
        name,
        expected,
        buffer.length());
  }

  static void type(Buffer<?> buffer, String name, ElementType<?> expected) {
    require(buffer.type() == expected, "%s must be %s, but is %s", name, expected, buffer.type());
  }

  static void sameTypes(CheckedRows rows, CheckedRows model) {
    require(
        rows.types().equals(model.types()),
        "%s must be %s, as %s is, but is %s",
        rows.name(),
        model.types(),
        model.name(),
        rows.types());
  }

  void usable(Buffer<?> buffer, String name) {
    Objects.requireNonNull(buffer, name);
    device.requireOpen();
    require(!buffer.isClosed(), "%s is closed", name);
    require(!buffer.onDevice() || buffer.home == device, "%s belongs to another sorter", name);
  }

  /** The length of a buffer that is short enough to sort. */
  int count(Buffer<?> buffer, String name) {
    usable(buffer, name);
    require(
        buffer.length() <= Sorter.MAX_ELEMENTS,
        "%s has %s elements, but the most in one call is %s",
        name,
        buffer.length(),
        Sorter.MAX_ELEMENTS);
    return (int) buffer.length();
  }

  /** Checks a buffer that is to hold as many elements of the same type as the model does. */
  void like(Buffer<?> buffer, String name, Buffer<?> model, long length) {
    usable(buffer, name);
    type(buffer, name, model.type());
    length(buffer, name, length);
  }

  void indices(Buffer<?> indices) {
    usable(indices, "indices");
    ElementType<?> type = indices.type();
    require(
        type == ElementType.INT32 || type == ElementType.INT64,
        "indices must be INT32 or INT64, but is %s",
        type);
  }

  CheckedRows rows(Rows<?> rows, String name) {
    if (!(rows instanceof Pairs<?> pairs)) {
      count((Buffer<?>) rows, name);
      return new CheckedRows(name, (Buffer<?>) rows, null);
    }
    Buffer<?> values = pairs.values();
    int count = count(pairs.keys(), name + ".keys");
    usable(values, name + ".values");
    length(values, name + ".values", count);
    require(
        values.type().width >= 4,
        "%s.values must be of 4 or 8 bytes, but is %s",
        name,
        values.type());
    require(!values.overlaps(pairs.keys()), "%s.values overlaps its keys", name);
    return new CheckedRows(name, pairs.keys(), values);
  }

  CheckedRows output(Rows<?> output, CheckedRows input, long count) {
    CheckedRows checked = rows(output, "output");
    sameTypes(checked, input);
    length(checked.keys(), "output", count);
    return checked;
  }

  void segments(Segments segments, String name, CheckedRows input) {
    usable(Objects.requireNonNull(segments, name).offsets, name);
    require(
        segments.rows == input.count(),
        "%s must end at the input's length, %s, but ends at %s",
        name,
        input.count(),
        segments.rows);
  }
}
