package dev.sortie.internal.compat;

import dev.sortie.internal.compat.Reflection.Invoker;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StringType$;
import org.apache.spark.unsafe.types.UTF8String;

/** Collations, which came with Spark 4.0. */
public final class Collations {
  private static final String FACTORY = "org.apache.spark.sql.catalyst.util.CollationFactory";
  private static final Probed<Optional<CollationCalls>> CALLS = Probed.by(Collations::search);

  private record CollationCalls(Invoker id, Invoker isBinary, Invoker key) {}

  private Collations() {}

  private static Optional<CollationCalls> search(Reflection find)
      throws ReflectiveOperationException {
    // Without collations, there is nothing to tell one string type from another.
    if (find.instanceFields(StringType.class).isEmpty()
        && !find.hasMethod(StringType.class, "(?i)collat")) {
      return Optional.empty();
    }
    return Optional.of(
        new CollationCalls(
            find.method(StringType.class, "collationId", int.class),
            find.method(StringType.class, "supportsBinaryOrdering", boolean.class),
            find.method(
                find.type(FACTORY),
                "getCollationKeyBytes",
                byte[].class,
                UTF8String.class,
                int.class)));
  }

  /** Whether it is a string that may be collated, in a Spark whose collations are not as known. */
  public static boolean hasUnknownOrder(DataType type) {
    return !CALLS.isFound() && type instanceof StringType && !StringType$.MODULE$.equals(type);
  }

  /**
   * Whether values of the type may be equal though the bytes of their strings differ. From Spark
   * 4.0 CHAR and VARCHAR are string types too, but their length is no collation.
   */
  public static boolean areIn(DataType type) {
    return type.existsRecursively(
        part ->
            part instanceof StringType string
                && (hasUnknownOrder(string) || collationKey(string).isPresent()));
  }

  /** The bytes that order a collated string. Empty if its own bytes do. */
  public static Optional<Function<UTF8String, byte[]>> collationKey(StringType type) {
    if (!CALLS.isFound() && !hasUnknownOrder(type)) {
      return Optional.empty();
    }
    return CALLS
        .get()
        .filter(calls -> !(Boolean) calls.isBinary.with(type))
        .map(
            calls -> {
              Object collation = calls.id.with(type);
              return text -> (byte[]) calls.key.with(text, collation);
            });
  }
}
