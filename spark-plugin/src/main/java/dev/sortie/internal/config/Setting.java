package dev.sortie.internal.config;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One of Sortie's settings. They are all declared here.
 *
 * @param accepts says in words what {@code parser} takes
 * @param parser gets trimmed lower-case text, and throws {@link IllegalArgumentException} if bad
 */
public record Setting<T>(String key, String accepts, Function<String, T> parser) {
  public static final String PREFIX = "spark.sortie.";

  /** What happens when a sort has to be left to Spark. */
  public enum Fallback {
    LOG,
    FAIL
  }

  private enum Switch {
    TRUE,
    FALSE
  }

  private static final Log LOG = new Log();
  private static final long MIN_DEVICE_BYTES = 16 << 20;

  public static final Setting<Boolean> ENABLED =
      choice("enabled", Switch.class, value -> value == Switch.TRUE);
  public static final Setting<BackendChoice> BACKEND =
      choice("backend", BackendChoice.class, value -> value);
  public static final Setting<Fallback> ON_FALLBACK =
      choice("onFallback", Fallback.class, value -> value);
  public static final Setting<Boolean> EVALUATE_ONCE =
      choice("evaluateOnce", Switch.class, value -> value == Switch.TRUE);
  public static final Setting<Boolean> PARALLEL_RANKING =
      choice("parallelRanking", Switch.class, value -> value == Switch.TRUE);
  public static final Setting<Long> MAX_RUN_ROWS =
      number("maxRunRows", "a whole number from 1 up", Long::valueOf, rows -> rows > 0);
  public static final Setting<Long> HOST_MEMORY = size("memory.host", Engine.MIN_TASK_BYTES);
  public static final Setting<Long> DEVICE_MEMORY = size("memory.device", MIN_DEVICE_BYTES);

  public static final List<Setting<?>> ALL =
      List.of(
          ENABLED,
          BACKEND,
          ON_FALLBACK,
          EVALUATE_ONCE,
          PARALLEL_RANKING,
          MAX_RUN_ROWS,
          HOST_MEMORY,
          DEVICE_MEMORY);

  private static <E extends Enum<E>, T> Setting<T> choice(
      String name, Class<E> choices, Function<E, T> meaning) {
    String accepts =
        Arrays.stream(choices.getEnumConstants())
            .map(choice -> choice.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", ", "one of ", ""));
    return new Setting<>(
        PREFIX + name,
        accepts,
        text -> meaning.apply(Enum.valueOf(choices, text.toUpperCase(Locale.ROOT))));
  }

  private static Setting<Long> size(String name, long least) {
    return number(
        name,
        "a size from " + (least >> 20) + "m up, such as 512m or 2g",
        JavaUtils::byteStringAsBytes,
        bytes -> bytes >= least);
  }

  private static Setting<Long> number(
      String name, String accepts, Function<String, Long> parser, LongPredicate allowed) {
    return new Setting<>(
        PREFIX + name,
        accepts,
        text -> {
          long value = parser.apply(text);
          if (!allowed.test(value)) {
            throw new IllegalArgumentException();
          }
          return value;
        });
  }

  /** Warns, once for each, of keys that look like Sortie's and are not. */
  public static void warnOfUnknown(List<String> keys) {
    List<String> known = ALL.stream().map(Setting::key).toList();
    for (String key : keys) {
      if (key.toLowerCase(Locale.ROOT).startsWith(PREFIX) && !known.contains(key)) {
        String nearest = Collections.min(known, Comparator.comparingInt(k -> distance(k, key)));
        LOG.warnOnce(key, "Sortie has no setting %s. Did you mean %s?".formatted(key, nearest));
      }
    }
  }

  private static int distance(String a, String b) {
    return UTF8String.fromString(a.toLowerCase(Locale.ROOT))
        .levenshteinDistance(UTF8String.fromString(b.toLowerCase(Locale.ROOT)));
  }

  public Optional<T> in(SQLConf conf) {
    return parse(conf.getConfString(key, null));
  }

  public Optional<T> in(SparkConf conf) {
    return parse(conf.get(key, null));
  }

  private Optional<T> parse(@Nullable String text) {
    try {
      return Optional.ofNullable(text).map(t -> t.strip().toLowerCase(Locale.ROOT)).map(parser);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + " must be " + accepts + ", but is '" + text + "'");
    }
  }
}
