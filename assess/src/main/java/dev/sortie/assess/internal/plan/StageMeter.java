package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.cost.Activity;
import dev.sortie.assess.internal.cost.StageCost;
import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.assess.internal.cost.StageWork.Sampling;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts each kind of {@link StageCost} in a stage, from its operators' metrics. */
public final class StageMeter {
  private static final double NANOS_PER_MILLI = 1e6;
  private static final String SCAN_TIME = "scan time";
  private static final Pattern LIMIT = Pattern.compile("limit=([0-9]{1,10})");
  private static final Pattern PARTITIONS = Pattern.compile(", (\\d{1,9})\\), [A-Z_]{9}");

  /** A call of any function but those that are sure to be cheap. A UDF may have any name. */
  private static final Pattern COSTLY_CALL =
      Pattern.compile(
          "(?<![\\w-])(?!(?:is(?:not)?null|coalesce|cast|decimal|pmod|abs|(?:named_)?struct|upper"
              + "|lower|length|substring|year|month|(?:xx)?hash(?:64)?|UnscaledValue|MakeDecimal"
              + "|knownfloatingpointnormalized|normalizenanandzero)\\()[\\w-]++\\(");

  private final Operators operators;
  private final Takeover takeover;
  private final LoggedStage stage;
  private final Map<StageCost, Double> work = new EnumMap<>(StageCost.class);
  private final Map<StageCost, Double> taken = new EnumMap<>(StageCost.class);
  private @Nullable Activity unmetered;
  private double admitted = 1;

  private StageMeter(Operators operators, Takeover takeover, LoggedStage stage) {
    this.operators = operators;
    this.takeover = takeover;
    this.stage = stage;
  }

  /** In the order of the query's stages. */
  public static List<StageWork> measure(Operators operators, Takeover takeover) {
    return operators.query.stages().stream()
        .map(stage -> new StageMeter(operators, takeover, stage).measure())
        .toList();
  }

  private StageWork measure() {
    Optional<SamplingStage> sample = SamplingStage.in(stage, operators, takeover);
    if (sample.isPresent()) {
      countSample(sample.get());
    } else {
      operators.all.forEach(this::count);
      // These depend on what else the stage does.
      operators.all.stream()
          .filter(node -> operators.kind(node) == OperatorKind.SCAN)
          .forEach(this::countScan);
      countWrite();
      if (operators.query.hasUnplannedSort(stage)) {
        noteUnmetered(Activity.SORTING);
      }
    }
    add(StageCost.TASKS, (double) stage.tasks(), false);
    if (sample.isPresent() || !taken.isEmpty()) {
      taken.put(StageCost.TASKS_TAKEN, (double) stage.tasks());
    }
    return new StageWork(
        stage.taskSeconds(),
        sample.map(SamplingStage::sampling).orElse(Sampling.NONE),
        work,
        taken,
        unmetered,
        admitted);
  }

  /** Its other time is unmetered, and nearly all saved. */
  private void countSample(SamplingStage sample) {
    unmetered = Activity.READING;
    if (sample.sampling() == Sampling.KEEPS_ITS_INPUT) {
      taken.put(StageCost.BYTES_KEPT, sample.bytes());
    } else {
      double millis = operators.all.stream().mapToLong(node -> stage.value(node, SCAN_TIME)).sum();
      add(StageCost.NANOS_SCANNING, NANOS_PER_MILLI * millis * sample.shareOfKeys(), false);
      if (sample.testedRows() > 0) {
        taken.put(StageCost.ROWS_TESTED_TO_SAMPLE, sample.testedRows());
      }
    }
  }

  private void count(PlanNode node) {
    boolean isTaken = takeover.wouldTake(node);
    OperatorKind kind = operators.kind(node);
    if (kind == OperatorKind.EXCHANGE) {
      countExchange(node, isTaken);
      return;
    }
    if (kind.isOtherEngine() || node.name().equals(PlanNode.TOO_DEEP)) {
      // Their metrics have other names, so any stage may be theirs.
      noteUnmetered(Activity.UNKNOWN);
    }
    double rows = kind == OperatorKind.WRAPPER ? 0 : (double) operators.rowsInto(node, stage);
    if (rows == 0) {
      return;
    }
    switch (kind) {
      case SORT -> {
        add(StageCost.ROWS_SORTED, rows, isTaken);
        add(StageCost.BYTES_SORTED, rows * operators.shape(node).bytes(), isTaken);
        add(StageCost.NANOS_SORTING, nanos(node, LoggedStage.SORT_TIME), isTaken);
        add(StageCost.BYTES_SPILLED, (double) stage.value(node, "spill size"), isTaken);
      }
      case TOP_K -> {
        add(StageCost.ROWS_INTO_TOP_K, rows, isTaken);
        Matcher limit = LIMIT.matcher(node.text());
        if (isTaken && limit.find()) {
          noteLimit(rows, Double.parseDouble(limit.group(1)) * (double) stage.tasks());
        }
      }
      case GROUP_LIMIT -> {
        add(StageCost.ROWS_LIMITED, rows, isTaken);
        notePartialLimit(node, rows, isTaken);
      }
      case WINDOW -> countWindow(node, rows, isTaken);
      case JOIN ->
          add(StageCost.ROWS_JOINED, rows + (double) operators.rowsFrom(node, stage), false);
      case PROJECTION -> {
        // Sortie computes Iceberg's Z-order itself.
        if (COSTLY_CALL.matcher(node.text()).find() && !node.text().contains("AS ICEZVALUE")) {
          noteUnmetered(Activity.FUNCTIONS);
        } else if (node.text().contains(" more field")) {
          // The columns that Spark did not log may be computed.
          noteUnmetered(Activity.UNKNOWN);
        }
      }
      case SCAN, WRITE -> {}
      default -> {
        if (isTaken) {
          add(StageCost.ROWS_LIMITED, rows, true);
          notePartialLimit(node, rows, true);
          add(StageCost.VALUES_PICKED, rows * PlanText.length(node.text(), "functions=["), true);
          add(StageCost.BYTES_PICKED, rows * operators.shape(node).bytes(), true);
        } else {
          add(StageCost.ROWS_OF_OTHER_OPERATORS, rows, false);
          noteUnmetered(
              node.name().contains("Python") || node.name().contains("Pandas")
                  ? Activity.FUNCTIONS
                  : Activity.OTHER_OPERATORS);
        }
      }
    }
  }

  /** A group limit has thresholds only before the shuffle. */
  private void notePartialLimit(PlanNode node, double rows, boolean isTaken) {
    if (isTaken && stage.writesShuffle()) {
      noteLimit(rows, (double) operators.rowsFrom(node, stage));
    }
  }

  /** Of n rows in random order, about k (1 + ln(n / k)) are among the best k when they arrive. */
  private void noteLimit(double rows, double kept) {
    double share = Math.min(1, Math.max(1, kept) / rows);
    admitted = Math.min(admitted, share * (1 - Math.log(share)));
  }

  private void countExchange(PlanNode node, boolean isTaken) {
    double written = (double) stage.value(node, Operators.ROWS_WRITTEN);
    double read = (double) stage.value(node, Operators.ROWS_READ);
    if (written + read == 0) {
      return;
    }
    double bytes = operators.shape(node).bytes();
    Matcher count = PARTITIONS.matcher(node.text());
    double partitions = count.find() ? Double.parseDouble(count.group(1)) : 1;
    add(StageCost.ROWS_SHUFFLED, written, isTaken);
    add(StageCost.BYTES_SHUFFLED, written * bytes, isTaken);
    add(StageCost.ROWS_RANGED, Operators.isRange(node) ? written : 0, isTaken);
    double blocks = Math.min(written, (double) stage.tasks() * partitions);
    add(StageCost.SHUFFLE_BLOCKS, blocks, isTaken);
    if (isTaken && blocks > 0) {
      taken.put(StageCost.BLOCK_COLUMNS, Math.rint(blocks * operators.shape(node).columns()));
    }
    add(StageCost.NANOS_WRITING_SHUFFLE, (double) stage.value(node, "shuffle write time"), isTaken);
    add(StageCost.ROWS_FETCHED, read, isTaken);
    add(StageCost.BYTES_FETCHED, read * bytes, isTaken);
    add(StageCost.NANOS_FETCHING, nanos(node, "fetch wait time"), isTaken);
  }

  private void countWindow(PlanNode node, double rows, boolean isTaken) {
    add(StageCost.ROWS_WINDOWED, rows, isTaken);
    add(StageCost.VALUES_WINDOWED, rows * operators.shape(node).columns(), isTaken);
    add(StageCost.WIDE_VALUES_WINDOWED, rows * operators.shape(node).wideColumns(), isTaken);
    add(StageCost.FRAME_ROWS, rows * WindowCalls.frameRows(node), isTaken);
    if (!isTaken) {
      noteUnmetered(Activity.WINDOWS);
    }
  }

  private void countScan(PlanNode node) {
    double rows = (double) stage.value(node, Operators.OUTPUT_ROWS);
    if (rows == 0 || node.name().equals("Range")) {
      return;
    }
    RowShape shape = operators.shape(node);
    if (node.metrics().containsKey(SCAN_TIME)) {
      add(StageCost.NANOS_SCANNING, nanos(node, SCAN_TIME), false);
    } else if (node.name().startsWith("Scan")) {
      add(StageCost.BYTES_PARSED, rows * shape.bytes(), false);
      noteUnmetered(node.schema().isEmpty() ? Activity.UNKNOWN : Activity.READING);
      return;
    } else {
      add(StageCost.BYTES_SCANNED, rows * shape.bytes(), false);
      noteUnmetered(Activity.READING);
    }
    // Sortie reads the columns itself, unless one of Spark's operators needs rows first.
    boolean staysColumns =
        !taken.isEmpty()
            && !work.containsKey(StageCost.ROWS_JOINED)
            && !work.containsKey(StageCost.ROWS_OF_OTHER_OPERATORS);
    add(StageCost.VALUES_READ, rows * shape.columns(), staysColumns);
    add(StageCost.WIDE_VALUES_READ, rows * shape.wideColumns(), staysColumns);
    add(StageCost.NESTED_VALUES_READ, rows * shape.nestedValues(), staysColumns);
  }

  private void countWrite() {
    Optional<PlanNode> node =
        operators.all.stream()
            .filter(each -> operators.kind(each) == OperatorKind.WRITE)
            .findFirst();
    // Delta's write has no node in the plan.
    LoggedWrite write = node.map(LoggedWrite::of).orElse(new LoggedWrite("parquet", false, "", ""));
    double rows =
        (double)
            (stage.rowsWritten() > 0 || node.isEmpty()
                ? stage.rowsWritten()
                : operators.rowsInto(node.get(), stage));
    if (rows == 0 || stage.writesShuffle() || write.format().equals("noop")) {
      return;
    }
    PlanNode root = node.orElse(operators.all.get(0));
    boolean isTaken = node.isPresent() && takeover.wouldTake(root);
    double fileBytes = (double) stage.bytesWritten();
    long files = operators.query.total(root, "number of written files");
    add(StageCost.FILES_WRITTEN, (double) (files > 0 ? files : stage.tasks()), false);
    add(StageCost.ROWS_WRITTEN, rows, isTaken);
    add(StageCost.ROWS_INTO_FOLDERS, write.folders().isEmpty() ? 0 : rows, isTaken);
    if (write.isColumnar()) {
      RowShape shape = operators.shape(root);
      add(StageCost.VALUES_WRITTEN, rows * shape.columns(), isTaken);
      add(StageCost.WIDE_VALUES_WRITTEN, rows * shape.wideColumns(), isTaken);
      add(StageCost.NESTED_VALUES_WRITTEN, rows * shape.nestedValues(), isTaken);
      add(StageCost.BYTES_WRITTEN, rows * shape.bytes(), isTaken);
      add(StageCost.FILE_BYTES, fileBytes, isTaken);
      boolean isLight = write.codec(operators.query).matches("snappy|lz4.*|none|uncompressed");
      add(StageCost.ZSTD_BYTES, isLight ? 0 : fileBytes, isTaken);
    } else {
      add(StageCost.TEXT_BYTES, write.format().isEmpty() ? 0 : fileBytes, false);
    }
    if (!isTaken) {
      noteUnmetered(Activity.WRITING);
    }
  }

  private double nanos(PlanNode node, String metricInMillis) {
    return NANOS_PER_MILLI * (double) stage.value(node, metricInMillis);
  }

  /** Of several, functions are the likeliest to be costly, and else the first is as good as any. */
  private void noteUnmetered(Activity activity) {
    if (unmetered == null || activity == Activity.FUNCTIONS) {
      unmetered = activity;
    }
  }

  private void add(StageCost kind, double amount, boolean isTaken) {
    if (amount > 0) {
      work.merge(kind, Math.rint(amount), Double::sum);
      if (isTaken) {
        taken.merge(kind, Math.rint(amount), Double::sum);
      }
    }
  }
}
