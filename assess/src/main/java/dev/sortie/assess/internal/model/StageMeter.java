package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import dev.sortie.assess.internal.model.StageWork.Sampling;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Counts each kind of {@link StageCost} in a stage, from its operators' metrics. */
final class StageMeter {
  private static final double NANOS_PER_MILLI = 1e6;
  private static final String CHEAP_TO_REPEAT =
      "Scan (parquet|orc).*|Range|InMemoryTableScan|Project|Filter|ColumnarToRow|InputAdapter"
          + "|WholeStageCodegen.*|AQEShuffleRead|.*QueryStage|.*Exchange";
  private static final String COSTLY_BY_THE_ROW = ".*(Aggregate|Join|Window.*|Generate|Python.*)";
  private static final String WRITES =
      "(Execute Insert|AppendData|Overwrite|ReplaceData|WriteDelta).*";

  private static final Pattern PARTITIONS = Pattern.compile(", (\\d{1,9})\\), [A-Z_]{9}");

  private final Operators operators;
  private final LoggedStage stage;
  private final Map<StageCost, Double> work = new EnumMap<>(StageCost.class);

  private StageMeter(Operators operators, LoggedStage stage) {
    this.operators = operators;
    this.stage = stage;
  }

  static StageWork measure(Operators operators, LoggedStage stage) {
    StageMeter meter = new StageMeter(operators, stage);
    List<PlanNode> taken = operators.replaceable.stream().filter(operators::wouldTake).toList();
    taken.forEach(meter::countTaken);
    operators.all.stream()
        .filter(node -> taken.stream().noneMatch(other -> other.metrics().equals(node.metrics())))
        .forEach(meter::countOther);
    // Delta's write has no node in the plan.
    if (!meter.work.containsKey(StageCost.ROWS_WRITTEN)) {
      meter.addRows(
          StageCost.ROWS_WRITTEN,
          StageCost.BYTES_WRITTEN,
          stage.rowsWritten(),
          operators.all.get(0));
    }
    meter.add(StageCost.TASKS, (double) stage.tasks());
    Sampling sampling =
        taken.stream()
            .filter(meter::samplesFor)
            .map(StageMeter::samplingOf)
            .findFirst()
            .orElse(Sampling.NONE);
    return new StageWork(stage.taskSeconds(), sampling, meter.work);
  }

  /** A sample job runs an exchange's child, and writes no shuffle. */
  private boolean samplesFor(PlanNode node) {
    return Operators.isRange(node) && !stage.writesShuffle() && Operators.rowsInto(node, stage) > 0;
  }

  private static Sampling samplingOf(PlanNode exchange) {
    return Operators.stageUnder(exchange).stream()
            .allMatch(node -> node.name().matches(CHEAP_TO_REPEAT) && !node.text().contains("UDF"))
        ? Sampling.READS_ONLY_KEYS
        : Sampling.KEEPS_ITS_INPUT;
  }

  private void countTaken(PlanNode node) {
    if (Operators.isExchange(node)) {
      long written = stage.value(node, Operators.ROWS_WRITTEN);
      addRows(StageCost.ROWS_SHUFFLED, StageCost.BYTES_SHUFFLED, written, node);
      addRows(
          StageCost.ROWS_FETCHED,
          StageCost.BYTES_FETCHED,
          stage.value(node, Operators.ROWS_READ),
          node);
      add(StageCost.SHUFFLE_BLOCKS, (double) Math.min(written, stage.tasks() * partitions(node)));
    } else if (Operators.isSort(node)) {
      addRows(StageCost.ROWS_SORTED, StageCost.BYTES_SORTED, Operators.rowsInto(node, stage), node);
      add(StageCost.NANOS_SORTING, NANOS_PER_MILLI * (double) stage.value(node, "sort time"));
    } else {
      add(StageCost.ROWS_INTO_TOP_K, (double) Operators.rowsInto(node, stage));
    }
  }

  private static long partitions(PlanNode exchange) {
    Matcher count = PARTITIONS.matcher(exchange.text());
    return count.find() ? Long.parseLong(count.group(1)) : 1;
  }

  private void countOther(PlanNode node) {
    if (node.name().startsWith("Scan ") && node.metrics().containsKey("scan time")) {
      add(StageCost.NANOS_SCANNING, NANOS_PER_MILLI * (double) stage.value(node, "scan time"));
    } else if (node.name().contains("Scan")) {
      add(
          StageCost.BYTES_PARSED,
          (double) Operators.rowsFrom(node, stage) * operators.rowBytes(node));
    } else if (node.name().matches(WRITES) && !node.text().contains("Noop")) {
      addRows(
          StageCost.ROWS_WRITTEN, StageCost.BYTES_WRITTEN, Operators.rowsInto(node, stage), node);
    } else if (node.name().matches(COSTLY_BY_THE_ROW) || Operators.isExchange(node)) {
      add(StageCost.ROWS_OF_OTHER_OPERATORS, (double) Operators.rowsInto(node, stage));
    }
  }

  private void addRows(StageCost byRow, StageCost byByte, long rows, PlanNode node) {
    if (rows > 0) {
      add(byRow, (double) rows);
      add(byByte, (double) rows * operators.rowBytes(node));
    }
  }

  private void add(StageCost kind, double amount) {
    if (amount > 0) {
      work.merge(kind, amount, Double::sum);
    }
  }
}
