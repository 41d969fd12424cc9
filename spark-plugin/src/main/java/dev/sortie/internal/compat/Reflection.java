package dev.sortie.internal.compat;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.unsafe.Platform;

/** Calls what only some of Spark's versions have. */
final class Reflection {
  private Reflection() {}

  static Optional<Method> find(Class<?> type, String name) {
    return Stream.of(type.getMethods()).filter(method -> method.getName().equals(name)).findFirst();
  }

  static Method required(Class<?> type, String name) {
    return find(type, name).orElseThrow(() -> new NoSuchMethodError(type.getName() + "." + name));
  }

  static Object call(Object target, String getter) {
    return unchecked(() -> target.getClass().getMethod(getter).invoke(target));
  }

  interface Reflective {
    Object run() throws Throwable;
  }

  /** Spark's own exceptions pass as they are, since it tells a fetch failure by its class. */
  static Object unchecked(Reflective call) {
    try {
      return call.run();
    } catch (Throwable e) {
      Platform.throwException(e instanceof InvocationTargetException ? e.getCause() : e);
      throw new AssertionError(e);
    }
  }
}
