package dev.sortie.command.internal.cases;

import dev.sortie.command.internal.cases.DrawnSort.StageSizes;
import dev.sortie.command.internal.cases.DrawnWindow.CostlyFilter;
import dev.sortie.command.internal.cases.DrawnWindow.GroupKey;
import dev.sortie.command.internal.cases.DrawnWindow.Groups;
import dev.sortie.command.internal.cases.InputTable.Form;
import dev.sortie.command.internal.cases.SweepCase.Sizing;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Draws a case from a seed and its number alone.
 *
 * <p>Consecutive draws come in groups that have the same executor, and so can share a JVM. Every
 * other group has little memory to sort in, and every other draw of such a group is made to spill.
 */
public final class CaseDraw {
  /** Starting a JVM and compiling Spark in it costs as much as several draws. */
  private static final int DRAWS_AN_EXECUTOR = 20;

  private static final List<Integer> SLOTS = List.of(1, 16, 4, 2, 32, 8);

  /** With less, stock Spark itself runs out of heap too often to be compared. */
  private static final int LEAST_HEAP_MIB_A_SLOT = 64;

  /** Up to this many partitions, each of Spark's map tasks writes a file for each. */
  private static final int BYPASS_PARTITIONS = 200;

  // More shuffle files, blocks or input files than these take many seconds whatever the rows.
  private static final int MOST_SHUFFLE_FILES = 1600;
  private static final int MOST_SHUFFLE_BLOCKS = 100_000;
  private static final int MOST_PARQUET_FILES = 32;

  /** The streams from here on choose the draws' themes. */
  private static final long THEME_STREAMS = 1L << 32;

  /** And from here on, whether and how their results are written. */
  private static final long WRITE_STREAMS = 2L << 32;

  /** And from here on, their windows' frames. */
  private static final long FRAME_STREAMS = 3L << 32;

  /** Shapes that free choices would all but never give. Each has a share of the draws. */
  private enum Theme {
    GROUP_LIMIT(10),
    RANKING(7),
    SMALL_RANKING(3),
    LONG_KEY(8),
    MANY_KEYS(8),
    COLLATED_STRUCT(5),
    NONE(38),
    FRAMES(15),
    ONE_ROW(6);

    final int percent;

    Theme(int percent) {
      this.percent = percent;
    }
  }

  private static final List<Theme> HUNDRED_THEMES =
      Stream.of(Theme.values())
          .flatMap(theme -> Collections.nCopies(theme.percent, theme).stream())
          .toList();

  private final Choices choices;
  private final ExecutorSize executor;
  private final boolean spills;
  private final Theme theme;
  private final FrameDraw frames;

  private CaseDraw(long seed, int number, ExecutorSize executor, boolean spills) {
    choices = new Choices(seed, number);
    this.executor = executor;
    this.spills = spills;
    Theme drawn = new Choices(seed, THEME_STREAMS + number).pickFrom(HUNDRED_THEMES);
    // Enough rows to spill would not be few, or would take stock Spark minutes.
    boolean cannotSpill = drawn == Theme.SMALL_RANKING || drawn == Theme.MANY_KEYS;
    theme = spills && cannotSpill ? Theme.NONE : drawn;
    frames = new FrameDraw(new Choices(seed, FRAME_STREAMS + number), spills);
  }

  /** The first draw is number 1. */
  public static SweepCase of(long seed, int number) {
    return of(seed, number, false);
  }

  /** If asked, the draw's result is written even where it would not be. */
  public static SweepCase of(long seed, int number, boolean written) {
    int group = (number - 1) / DRAWS_AN_EXECUTOR;
    boolean tight = group % 2 == 0;
    // A sweep has too few executors to leave this to chance. Twelve give each count to both kinds.
    int slots = SLOTS.get(Math.floorMod(seed + group + group / SLOTS.size(), SLOTS.size()));
    ExecutorSize executor = executor(new Choices(seed, -group), slots, tight);
    SweepCase drawn =
        new CaseDraw(seed, number, executor, tight && number % 2 == 0)
            .draw(
                "draw " + number,
                "--seed " + seed + " --draw " + number + (written ? " --write" : ""));
    Choices files = new Choices(seed, WRITE_STREAMS + number);
    return files.oneIn(5) || written ? drawn.writtenTo(ResultFiles.drawn(files)) : drawn;
  }

  private static ExecutorSize executor(Choices choices, int slots, boolean tight) {
    int leastHeapMib = slots * LEAST_HEAP_MIB_A_SLOT;
    if (!tight) {
      return new ExecutorSize(
          slots,
          Math.max(leastHeapMib, choices.pick(512, 1024, 2048, 3072, 4096)),
          choices.pick(0, 0, 2048));
    }
    if (leastHeapMib <= 512 && !choices.oneIn(4)) {
      return new ExecutorSize(slots, choices.pick(512, 640), 0);
    }
    return new ExecutorSize(
        slots, Math.max(leastHeapMib, choices.pick(512, 2048)), Math.max(128, 8 * slots));
  }

  private SweepCase draw(String name, String selector) {
    Operation operation = operation();
    Payload payload = choices.pick(Payload.values());
    int payloadBytes = Math.min(payload.mostBytes(), payloadBytes());
    List<DrawnKey> keys = keys(operation, payloadBytes);
    StageSizes partitions = partitions(operation);
    DrawnWindow window = window(operation, payload);
    long limit = limit(operation, DrawnSort.rowBytes(keys, payloadBytes), partitions.maps());
    SweepCase drawn =
        new DrawnSort(operation, limit, window, keys, payload, payloadBytes, partitions)
            .toCase(name, selector, executor, spills);
    return theme == Theme.SMALL_RANKING
        ? drawn.withRows(choices.pick(20_000, 200_000), Sizing.FIXED)
        : drawn;
  }

  private Operation operation() {
    return switch (theme) {
      case GROUP_LIMIT -> Operation.WINDOW_LIMIT;
      case FRAMES -> Operation.WINDOW;
      case ONE_ROW -> Operation.ONE_ROW;
      case RANKING, SMALL_RANKING -> Operation.RANKING;
      case MANY_KEYS, COLLATED_STRUCT ->
          choices.pick(
              Operation.SORT_BY,
              Operation.SORT_BY,
              Operation.ORDER_BY,
              spills ? Operation.SORT_BY : Operation.LIMIT);
      case LONG_KEY, NONE -> anyOperation();
    };
  }

  private Operation anyOperation() {
    if (!spills && choices.oneIn(5)) {
      return Operation.LIMIT;
    }
    return choices.pick(
        Operation.ORDER_BY,
        Operation.ORDER_BY,
        Operation.SORT_BY,
        Operation.SORT_BY,
        Operation.CLUSTER_BY,
        choices.oneIn(3) ? Operation.WINDOW_LIMIT : Operation.WINDOW,
        Operation.JOIN);
  }

  /** A wide payload would hide the cost of unusual keys, and make a small ranking large. */
  private int payloadBytes() {
    return switch (theme) {
      case MANY_KEYS, COLLATED_STRUCT, LONG_KEY, SMALL_RANKING -> choices.pick(8, 32, 100);
      case FRAMES -> choices.pick(8, 8, 32, 100, 250, 1000);
      case GROUP_LIMIT, ONE_ROW, RANKING, NONE ->
          choices.pick(8, 8, 32, 100, 250, 1000, 2000, 4000);
    };
  }

  private List<DrawnKey> keys(Operation operation, int payloadBytes) {
    KeyDraw keys = new KeyDraw(choices);
    return switch (theme) {
      case MANY_KEYS -> keys.many();
      case COLLATED_STRUCT -> keys.collatedStruct();
      case LONG_KEY -> keys.longString();
      case GROUP_LIMIT, ONE_ROW, SMALL_RANKING -> keys.plain();
      case FRAMES -> frames.keys();
      case RANKING -> choices.oneIn(2) ? keys.plain() : keys.few(operation, spills, payloadBytes);
      case NONE -> keys.few(operation, spills, payloadBytes);
    };
  }

  private StageSizes partitions(Operation operation) {
    if (theme == Theme.SMALL_RANKING) {
      return new StageSizes(choices.pick(Form.ROWS, Form.CACHE), choices.pick(32, 100), 200, true);
    }
    Form form = choices.pick(Form.values());
    // Input that outgrows the sorts' memory is sure to spill only if all of its tasks run at once.
    int mostTasks = spills ? executor.slots() : Integer.MAX_VALUE;
    int reducers =
        operation.shuffles()
            ? Math.min(mostTasks, choices.pick(1, 2, 4, 8, 16, 64, 200, 200, 1000, 3000))
            : 1;
    int maps = Math.min(mostTasks, maps(form, reducers));
    return new StageSizes(form, maps, reducers, choices.oneIn(2));
  }

  private int maps(Form form, int reducers) {
    int most =
        (reducers <= BYPASS_PARTITIONS ? MOST_SHUFFLE_FILES : MOST_SHUFFLE_BLOCKS) / reducers;
    return Math.min(
        form == Form.PARQUET ? Math.min(most, MOST_PARQUET_FILES) : most,
        choices.pick(1, 2, 2, 4, 4, 8, 16, 32, 100, 1000));
  }

  private DrawnWindow window(Operation operation, Payload payload) {
    if (theme == Theme.FRAMES) {
      return frames.window();
    }
    if (theme == Theme.ONE_ROW) {
      // A struct with a map in it has no order.
      String function =
          choices.pick(
              "first",
              "first",
              "last",
              "max_by",
              "min_by",
              payload == Payload.NESTED ? "max_by" : "max");
      return DrawnWindow.ofOneRow(
          function, choices.pick(Groups.values()), choices.pick(GroupKey.values()));
    }
    if (theme == Theme.GROUP_LIMIT) {
      return DrawnWindow.ofGroups(
          function(), choices.pick(Groups.values()), choices.pick(GroupKey.values()));
    }
    if (operation == Operation.RANKING) {
      return theme == Theme.SMALL_RANKING || spills || choices.oneIn(4)
          ? DrawnWindow.ofAllRows(function())
          : DrawnWindow.ofFilteredRows(function(), choices.pick(CostlyFilter.values()));
    }
    return operation.hasGroups()
        ? DrawnWindow.ofEvenGroups(choices.pick(10, 1000, 100_000))
        : DrawnWindow.NONE;
  }

  private String function() {
    return choices.pick("row_number", "row_number", "rank", "dense_rank");
  }

  private long limit(Operation operation, int rowBytes, int maps) {
    if (operation != Operation.LIMIT) {
      return theme == Theme.GROUP_LIMIT ? choices.pick(1, 1, 3, 100) : choices.pick(1, 10, 100);
    }
    // Stock Spark's top-k keeps up to 2k rows a task on the heap, and cannot spill them.
    long most =
        ((long) executor.heapMib() << 20)
            / 12
            / rowBytes
            / Math.max(2, Math.min(maps, executor.slots()));
    return Math.min(most, choices.pick(1, 10, 1000, 10_000, 50_000, 200_000));
  }
}
