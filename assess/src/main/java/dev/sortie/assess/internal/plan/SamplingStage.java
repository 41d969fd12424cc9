package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.cost.StageWork.Sampling;
import dev.sortie.assess.internal.log.LoggedStage;
import dev.sortie.assess.internal.log.PlanNode;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A stage that computes a range exchange's input only to sample it.
 *
 * @param bytes of that input
 * @param shareOfKeys of the columns that are scanned, those that the keys and the filters need
 * @param testedRows those that its filters and joins are given
 */
record SamplingStage(Sampling sampling, double bytes, double shareOfKeys, double testedRows) {
  private static final Pattern CHEAP_TO_REPEAT =
      Pattern.compile(
          "Scan (parquet|orc).*|Range|InMemoryTableScan|Project|Filter|Union|Generate|ColumnarToRow"
              + "|BroadcastHashJoin|InputAdapter|WholeStageCodegen.*|AQEShuffleRead|.*QueryStage"
              + "|.*Exchange");
  private static final Pattern COLUMN_ID = Pattern.compile("#\\d+");

  /** Sortie too computes a smaller input twice. */
  private static final int LEAST_KEPT_BYTES = 1 << 20;

  /** Such a stage runs an exchange's child, and writes no shuffle. */
  static Optional<SamplingStage> in(LoggedStage stage, Operators operators, Takeover takeover) {
    if (stage.writesShuffle()) {
      return Optional.empty();
    }
    return takeover.candidates.stream()
        .filter(node -> Operators.isRange(node) && takeover.wouldTake(node))
        .filter(node -> operators.rowsInto(node, stage) > 0)
        .findFirst()
        .flatMap(exchange -> of(exchange, stage, operators));
  }

  private static Optional<SamplingStage> of(
      PlanNode exchange, LoggedStage stage, Operators operators) {
    List<PlanNode> input = Operators.stageUnder(exchange);
    double bytes =
        Math.rint((double) operators.rowsInto(exchange, stage) * operators.shape(exchange).bytes());
    if (input.stream().allMatch(SamplingStage::isCheapToRepeat)) {
      double tested =
          input.stream()
              .filter(SamplingStage::testsRows)
              .mapToDouble(node -> (double) operators.rowsInto(node, stage))
              .sum();
      return Optional.of(
          new SamplingStage(
              Sampling.READS_ONLY_KEYS, bytes, shareOfKeys(exchange, input, operators), tested));
    }
    double read =
        input.stream()
            .filter(node -> isSource(node, operators))
            .mapToDouble(
                node -> (double) operators.rowsFrom(node, stage) * operators.shape(node).bytes())
            .sum();
    return read < LEAST_KEPT_BYTES
        ? Optional.empty()
        : Optional.of(new SamplingStage(Sampling.KEEPS_ITS_INPUT, bytes, 1, 0));
  }

  private static boolean isSource(PlanNode node, Operators operators) {
    OperatorKind kind = operators.kind(node);
    return kind == OperatorKind.SCAN || kind == OperatorKind.EXCHANGE;
  }

  private static boolean testsRows(PlanNode node) {
    return node.name().matches("Filter|BroadcastHashJoin");
  }

  private static boolean isCheapToRepeat(PlanNode node) {
    return (CHEAP_TO_REPEAT.matcher(node.name()).matches() && !node.text().contains("UDF"))
        || node.text().contains("IcebergStagedScan");
  }

  private static double shareOfKeys(PlanNode exchange, List<PlanNode> input, Operators operators) {
    long needed =
        Stream.concat(Stream.of(exchange), input.stream().filter(SamplingStage::testsRows))
            .flatMap(node -> COLUMN_ID.matcher(node.text()).results())
            .map(MatchResult::group)
            .distinct()
            .count();
    double scanned =
        input.stream()
            .filter(node -> isSource(node, operators))
            .mapToDouble(node -> operators.shape(node).values())
            .max()
            .orElse(1);
    return Math.min(1, (double) needed / Math.max(1, scanned));
  }
}
