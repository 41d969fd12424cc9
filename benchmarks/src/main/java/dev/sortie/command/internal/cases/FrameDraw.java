package dev.sortie.command.internal.cases;

import dev.sortie.command.internal.cases.DrawnKey.KeyKind;
import dev.sortie.command.internal.cases.DrawnKey.Spread;
import java.util.List;
import java.util.stream.Stream;

/** Draws a window's functions, its frame, and the size of its groups. */
final class FrameDraw {
  /** So many groups take turns, so a group's ids are this far apart. */
  private static final int INTERLEAVED_GROUPS = 8;

  private static final List<String> VALUES =
      List.of("IF(id % 4 = 0, NULL, xxhash64(id) % 1000) x", "xxhash64(id) / 7D d", "hex(id) s");
  private static final int VALUE_BYTES = 32;

  /** Peers get the same value from these, in whatever order they come. */
  private static final List<String> EXACT_AGGREGATES =
      List.of("sum(x)", "count(x)", "min(s)", "max(d)", "avg(x)", "sum(decimal(x))");

  private static final List<String> ORDERED_AGGREGATES =
      List.of(
          "sum(d)",
          "avg(d)",
          "first(s)",
          "first(x) IGNORE NULLS",
          "last(s)",
          "last(x) IGNORE NULLS",
          "nth_value(s, 3)",
          "nth_value(x, 2) IGNORE NULLS");

  private static final List<String> FRAMELESS =
      List.of(
          "row_number()",
          "rank()",
          "dense_rank()",
          "percent_rank()",
          "cume_dist()",
          "ntile(7)",
          "lag(s)",
          "lag(x, 2) IGNORE NULLS",
          "lead(d, 5)",
          "lead(x) IGNORE NULLS");

  private enum FrameKind {
    RUNNING("UNBOUNDED PRECEDING AND CURRENT ROW"),
    WHOLE("UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"),
    TRAILING("# PRECEDING AND CURRENT ROW"),
    CENTRED("# PRECEDING AND # FOLLOWING"),
    SHRINKING("CURRENT ROW AND UNBOUNDED FOLLOWING");

    final String bounds;

    FrameKind(String bounds) {
      this.bounds = bounds;
    }

    boolean slides() {
      return bounds.contains("#");
    }
  }

  private final Choices choices;
  private final FrameKind kind;
  private final boolean byRange;
  private final boolean hasPeers;
  private final int width;
  private final int groupRows;

  /** Spark computes a frame that slides or shrinks afresh for each row, so those stay short. */
  FrameDraw(Choices choices, boolean spills) {
    this.choices = choices;
    kind = choices.pick(FrameKind.values());
    byRange = choices.oneIn(3);
    hasPeers = byRange && !kind.slides() && choices.oneIn(2);
    width = spills ? choices.pick(1, 5) : choices.pick(1, 10, 100, 1000);
    groupRows =
        kind == FrameKind.SHRINKING
            ? (spills ? choices.pick(3, 30) : choices.pick(3, 30, 1000))
            : choices.pick(1, 3, 30, 1000, 100_000, Integer.MAX_VALUE);
  }

  /** A range's offsets need one key, and a number. */
  List<DrawnKey> keys() {
    return byRange
        ? List.of(
            new DrawnKey(
                1, KeyKind.LONG, hasPeers ? Spread.OF_50 : Spread.PRESORTED, choices.oneIn(2)))
        : new KeyDraw(choices).plain();
  }

  DrawnWindow window() {
    int offset = byRange ? 3 * INTERLEAVED_GROUPS * width : width;
    String frame =
        (byRange ? " RANGE" : " ROWS") + " BETWEEN " + kind.bounds.replace("#", "" + offset);
    List<String> functions =
        Stream.generate(this::function).limit(choices.pick(1, 1, 2, 4)).distinct().toList();
    int frameRows = kind.slides() ? width : kind == FrameKind.SHRINKING ? groupRows : 0;
    return new DrawnWindow(
        functions.stream()
            .map(each -> each + " OVER (#" + (FRAMELESS.contains(each) ? "" : frame) + ")")
            .toList(),
        " %s %s%s %s in groups of %s"
            .formatted(
                String.join(" ", functions),
                DrawnSort.label(kind),
                kind.slides() ? " " + width : "",
                byRange ? "range" : "rows",
                groupRows == Integer.MAX_VALUE ? "an eighth" : groupRows),
        Stream.concat(Stream.of(group()), VALUES.stream()).toList(),
        VALUE_BYTES,
        "t",
        !byRange,
        Math.min(frameRows, groupRows));
  }

  private String function() {
    return choices.pickFrom(
        hasPeers
            ? EXACT_AGGREGATES
            : choices.pick(EXACT_AGGREGATES, ORDERED_AGGREGATES, FRAMELESS));
  }

  private String group() {
    return "id DIV %d * %d + id %% %2$d g"
        .formatted((long) INTERLEAVED_GROUPS * groupRows, INTERLEAVED_GROUPS);
  }
}
