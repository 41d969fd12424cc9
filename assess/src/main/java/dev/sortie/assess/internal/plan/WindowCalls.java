package dev.sortie.assess.internal.plan;

import dev.sortie.assess.internal.log.PlanNode;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions and frames in a window's line of the plan. */
final class WindowCalls {
  /** Spark wraps a decimal's sum or average, to compute it in longs. */
  private static final Pattern FUNCTION =
      Pattern.compile("(?:MakeDecimal\\(|cast\\(|\\()*+(\\w++)");

  private static final Pattern AGGREGATES = Pattern.compile("(try_)?(sum|avg)|count|min|max");
  private static final Pattern OTHERS_TAKEN =
      Pattern.compile(
          "row_number|(dense_|percent_)?rank|ntile|cume_dist|lag|lead|(first|last)(_value)?|nth_value");
  private static final Pattern FRAME =
      Pattern.compile("specifiedwindowframe\\((Row|Range)Frame, ([^,]++), (-?\\d{1,9}\\b|\\w++)");
  private static final Pattern OFFSET = Pattern.compile("-?\\d{1,9}|currentrow.*");

  /** For a frame whose rows no log counts: a sliding range, or one that shrinks. */
  private static final int TYPICAL_FRAME_ROWS = 30;

  private WindowCalls() {}

  private static List<String> of(PlanNode window) {
    return PlanText.items(window.text(), "[");
  }

  private static String function(String call) {
    Matcher name = FUNCTION.matcher(call);
    return name.lookingAt() ? name.group(1) : "a function";
  }

  /** Why Sortie would leave the window to Spark, if it would. */
  static Optional<String> refusal(PlanNode window) {
    for (String call : of(window)) {
      String function = function(call);
      if (call.contains(" FILTER (")) {
        return Optional.of("a function has a FILTER");
      }
      if (!AGGREGATES.matcher(function).matches() && !OTHERS_TAKEN.matcher(function).matches()) {
        return Optional.of("Sortie does not compute " + function);
      }
    }
    return Optional.empty();
  }

  /** How many rows Spark adds up anew for each row, over all the functions. */
  static double frameRows(PlanNode window) {
    double rows = 0;
    for (String call : of(window)) {
      Matcher frame = FRAME.matcher(call);
      if (!OTHERS_TAKEN.matcher(function(call)).matches()
          && frame.find()
          && !frame.group(2).startsWith("unbounded")) {
        boolean isCounted =
            frame.group(1).equals("Row")
                && OFFSET.matcher(frame.group(2)).matches()
                && OFFSET.matcher(frame.group(3)).matches();
        rows +=
            isCounted
                ? Math.max(0, offset(frame.group(3)) - offset(frame.group(2)) + 1)
                : TYPICAL_FRAME_ROWS;
      }
    }
    return rows;
  }

  private static double offset(String edge) {
    return edge.startsWith("current") ? 0 : Double.parseDouble(edge);
  }
}
