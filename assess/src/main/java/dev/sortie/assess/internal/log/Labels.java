package dev.sortie.assess.internal.log;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Rewrites the markup and the class names that Spark, Delta and Iceberg put in descriptions and
 * plans.
 */
final class Labels {
  /** Far more than is shown, even once the class names are gone. */
  private static final int TIDIED_CHARACTERS = 10_000;

  private static final String TRANSFORM =
      "org\\.apache\\.iceberg\\.spark\\.functions\\.(\\w+)Function\\$\\w++";
  private static final String TYPE = "\\w++(?:\\([\\d,]++\\))?+";
  private static final Pattern SPARK_4_TRANSFORM =
      Pattern.compile("static_invoke\\(" + TRANSFORM + "\\.invoke\\(([^()]*+)\\)\\)");
  private static final Pattern SPARK_3_TRANSFORM =
      Pattern.compile(
          "staticinvoke\\(class %s, %s, invoke, ((?:\\d++, )?+[^,]++)(?:, %s){1,9}+\\)"
              .formatted(TRANSFORM, TYPE, TYPE));
  private static final Pattern LINE_BREAK = Pattern.compile("\\s*+<br\\s*+/?>\\s*+");
  private static final Pattern DELTAS_CALL_SITE =
      Pattern.compile("\\$anonfun\\$\\S++ at (DatabricksLogging|DeltaLogging)\\.scala:\\d++");

  /** The window's line repeats its keys at its end. */
  private static final Pattern WINDOW_SPECIFICATION =
      Pattern.compile(
          " windowspecdefinition\\(.*?specifiedwindowframe\\([^,]++, [^,]++, (?:\\w++\\$\\(\\)|[^()]++)\\)\\)");

  private static final Pattern IDS =
      Pattern.compile("#\\d+L?|, \\[plan_id=\\d+]|, (true|false), 0$");

  private Labels() {}

  static String tidy(String text) {
    String tidied = StringUtils.left(text, TIDIED_CHARACTERS);
    tidied = LINE_BREAK.matcher(tidied).replaceAll(": ");
    tidied = WINDOW_SPECIFICATION.matcher(tidied).replaceAll("");
    tidied = DELTAS_CALL_SITE.matcher(tidied).replaceAll("Delta: a step of a command");
    return asCalls(SPARK_3_TRANSFORM, asCalls(SPARK_4_TRANSFORM, tidied))
        .replace("PartitionData{", "partition {");
  }

  private static String asCalls(Pattern transform, String text) {
    return transform
        .matcher(text)
        .replaceAll(
            call ->
                Matcher.quoteReplacement(
                    call.group(1).toLowerCase(Locale.ROOT) + "(" + call.group(2) + ")"));
  }

  static String withoutIds(String text) {
    return IDS.matcher(text).replaceAll("");
  }
}
