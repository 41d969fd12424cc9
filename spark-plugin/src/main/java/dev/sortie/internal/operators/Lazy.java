package dev.sortie.internal.operators;

import java.io.Serializable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value of a plan node that is made once, on the driver, and is not sent to tasks. */
final class Lazy<T> implements Serializable {
  private static final long serialVersionUID = 1L;

  private transient @Nullable T value;

  synchronized T get(Supplier<T> maker) {
    if (value == null) {
      value = maker.get();
    }
    return value;
  }
}
