package dev.sortie.internal.iceberg;

import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The Iceberg that was on the class path at start-up. Its number counts, since a release can change
 * what a file or a manifest must hold while no signature does.
 */
final class IcebergVersion {
  static final String PACKAGE = "org.apache.iceberg.";

  private static final Pattern KNOWN = Pattern.compile("1\\.(11|12)\\.\\d+.*");

  private static final Probed<Optional<String>> NUMBER = Probed.by(IcebergVersion::search);

  private IcebergVersion() {}

  private static Optional<String> search(Reflection find) throws ReflectiveOperationException {
    if (find.typeIfPresent(PACKAGE + "spark.SparkCatalog").isEmpty()) {
      return Optional.empty();
    }
    Class<?> build = find.type(PACKAGE + "IcebergBuild");
    return Optional.of((String) find.method(build, "version", String.class).with());
  }

  static Optional<String> refusal() {
    if (NUMBER.get().isEmpty()) {
      return Optional.of("Iceberg was not on the class path when Sortie started");
    }
    return NUMBER
        .get()
        .filter(KNOWN.asMatchPredicate().negate())
        .map(number -> "Sortie knows Iceberg 1.11 and 1.12, and this is " + number);
  }

  /** Another Iceberg is no misfit, so nothing is looked for in it. */
  static <T> Probed.Search<Optional<T>> ifKnown(Probed.Search<T> search) {
    return find -> refusal().isPresent() ? Optional.empty() : Optional.of(search.in(find));
  }
}
