package dev.sortie.internal.config;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.internal.log.Log;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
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
public record Setting<T>(
    String key,
    String byDefault,
    String meaning,
    String accepts,
    Function<String, Optional<T>> parser) {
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

  /** Stands for a number that Sortie works out, as if none were set. */
  private static final String AUTO = "auto";

  public static final Setting<Boolean> ENABLED =
      toggle("enabled", Switch.TRUE, "Whether new queries are planned with Sortie's operators.");
  public static final Setting<BackendChoice> BACKEND =
      choice("backend", BackendChoice.AUTO, "Where Sortie sorts.", value -> value);
  public static final Setting<Fallback> ON_FALLBACK =
      choice(
          "onFallback", Fallback.LOG, "What happens when a sort is left to Spark.", value -> value);
  public static final Setting<Boolean> EVALUATE_ONCE =
      toggle("evaluateOnce", Switch.TRUE, "Whether an orderBy keeps a costly input to sample it.");
  public static final Setting<Boolean> PARALLEL_RANKING =
      toggle("parallelRanking", Switch.TRUE, "Whether a ranking of all rows runs in many tasks.");
  public static final Setting<Boolean> WINDOW =
      toggle("window", Switch.TRUE, "Whether Sortie computes the windows over its sorts.");
  public static final Setting<Boolean> PARQUET_WRITER =
      toggle("parquetWriter", Switch.TRUE, "Whether Sortie encodes the Parquet files of a sort.");
  public static final Setting<Boolean> RANK_INTO_MANY_FILES =
      toggle(
          "rankIntoManyFiles",
          Switch.FALSE,
          "Whether a write of ranked rows runs in many tasks, and so makes many files.");
  public static final Setting<Boolean> REMOTE_SHUFFLE =
      toggle(
          "remoteShuffle",
          Switch.FALSE,
          "Whether Sortie takes exchanges under another shuffle manager.");
  public static final Setting<Long> MAX_RUN_ROWS =
      number(
          "maxRunRows",
          "The most rows that are sorted at once.",
          "a whole number from 1 up",
          Long::valueOf,
          1);
  public static final Setting<Long> HOST_MEMORY =
      size(
          "memory.host",
          "An executor's native budget, read when it starts.",
          Engine.MIN_TASK_BYTES);
  public static final Setting<Long> DEVICE_MEMORY =
      size(
          "memory.device",
          "An executor's budget on each GPU, read when it starts.",
          MIN_DEVICE_BYTES);

  public static final List<Setting<?>> ALL =
      List.of(
          ENABLED,
          BACKEND,
          ON_FALLBACK,
          EVALUATE_ONCE,
          PARALLEL_RANKING,
          WINDOW,
          PARQUET_WRITER,
          RANK_INTO_MANY_FILES,
          REMOTE_SHUFFLE,
          MAX_RUN_ROWS,
          HOST_MEMORY,
          DEVICE_MEMORY);

  private static Setting<Boolean> toggle(String name, Switch byDefault, String meaning) {
    return choice(name, byDefault, meaning, value -> value == Switch.TRUE);
  }

  private static <E extends Enum<E>, T> Setting<T> choice(
      String name, E byDefault, String meaning, Function<E, T> toValue) {
    Class<E> choices = byDefault.getDeclaringClass();
    String accepts =
        Arrays.stream(choices.getEnumConstants())
            .map(choice -> choice.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(", ", "one of ", ""));
    return new Setting<>(
        PREFIX + name,
        byDefault.name().toLowerCase(Locale.ROOT),
        meaning,
        accepts,
        text -> Optional.of(toValue.apply(Enum.valueOf(choices, text.toUpperCase(Locale.ROOT)))));
  }

  private static Setting<Long> size(String name, String meaning, long least) {
    return number(
        name,
        meaning,
        "a size from " + (least >> 20) + "m up, such as 512m or 2g",
        JavaUtils::byteStringAsBytes,
        least);
  }

  private static Setting<Long> number(
      String name, String meaning, String accepts, Function<String, Long> parser, long least) {
    return new Setting<>(
        PREFIX + name,
        AUTO,
        meaning,
        accepts,
        text -> {
          Optional<Long> value =
              text.equals(AUTO) ? Optional.empty() : Optional.of(parser.apply(text));
          if (value.orElse(least) < least) {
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

  /** What is set, or else the default. Not for a number, whose default its reader works out. */
  public T valueIn(SQLConf conf) {
    return in(conf).orElseGet(this::defaultValue);
  }

  public T valueIn(SparkConf conf) {
    return in(conf).orElseGet(this::defaultValue);
  }

  private T defaultValue() {
    return parse(byDefault).orElseThrow();
  }

  private Optional<T> parse(@Nullable String text) {
    try {
      return Optional.ofNullable(text).map(t -> t.strip().toLowerCase(Locale.ROOT)).flatMap(parser);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + " must be " + accepts + ", but is '" + text + "'");
    }
  }
}
