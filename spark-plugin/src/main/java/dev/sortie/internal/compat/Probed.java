package dev.sortie.internal.compat;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Something that Sortie reaches by name, or the reason why it was not found. It is the only way to
 * {@link Reflection}.
 *
 * <p>Keep it in a static final field. The probe at start-up finds that field, and if the search
 * failed, turns off the part of {@link Feature} that leads to its class.
 */
public final class Probed<T> {
  /**
   * Throws if Spark has the feature, but not as Sortie knows it. Where Spark shows no sign of the
   * feature, it returns what stands for that.
   */
  public interface Search<T> {
    T in(Reflection find) throws ReflectiveOperationException, IOException;
  }

  private final @Nullable T found;
  private final @Nullable Throwable failure;

  private Probed(@Nullable T found, @Nullable Throwable failure) {
    this.found = found;
    this.failure = failure;
  }

  public static <T> Probed<T> by(Search<T> search) {
    try {
      return new Probed<>(search.in(new Reflection()), null);
    } catch (ReflectiveOperationException | IOException | LinkageError | RuntimeException e) {
      return new Probed<>(null, e);
    }
  }

  boolean isFound() {
    return found != null;
  }

  /** For a caller whose part of {@link Feature} has no refusal. */
  public T get() {
    if (found == null) {
      throw new LinkageError(String.valueOf(failure), failure);
    }
    return found;
  }
}
