package dev.sortie.kernels;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An argument of rows that has passed its checks. */
record CheckedRows(String name, Buffer<?> keys, @Nullable Buffer<?> values) {
  int count() {
    return (int) keys.length();
  }

  int valueWidth() {
    return values == null ? 0 : values.type().width;
  }

  String types() {
    return keys.type() + " keys" + (values == null ? "" : " with " + values.type() + " values");
  }

  boolean overlaps(Buffer<?> other) {
    return buffers().anyMatch(other::overlaps);
  }

  boolean overlaps(CheckedRows other) {
    return buffers().anyMatch(other::overlaps);
  }

  boolean coincides(CheckedRows other) {
    return keys.coincides(other.keys)
        && (values == null || other.values == null || values.coincides(other.values));
  }

  private Stream<Buffer<?>> buffers() {
    return values == null ? Stream.of(keys) : Stream.of(keys, values);
  }
}
