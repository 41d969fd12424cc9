package dev.sortie.assess.internal.log;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Makes a log's text fit to show: one short line, redacted by the application's own settings. Spark
 * applies its pattern for secrets only to settings and options, so this finds those in the text.
 */
final class Redaction {
  private static final int SHOWN_CHARACTERS = 300;
  private static final int SEARCHED_CHARACTERS = 3000;
  private static final String HIDDEN = "*********(redacted)";
  private static final Pattern NAMED_VALUE =
      Pattern.compile(
          "(?<![\\w.-])([\\w.-]++)(['\"`]?+\\s*+(?:=>|->|[=:])\\s*+|['\"`]?+(?:,\\s*+|\\s++)(?=['\"]))");
  private static final Pattern VALUE =
      Pattern.compile("'(?:\\\\.?|''|[^'])*+'?|\"(?:\\\\.?|[^\"])*+\"?|[^\\s,;&)]*+");
  private static final Pattern LOGIN = Pattern.compile("(?<=://)[^/\\s:@]*+:[^/\\s@]*+(?=@)");

  private final Pattern secretNames;
  private final String secretText;

  Redaction(Map<String, String> settings) {
    secretNames =
        Pattern.compile(
            "(?i:secret|password|token|access[.]?key|^url$)|"
                + pattern(settings, "spark.redaction.regex")
                + "|"
                + pattern(settings, "spark.sql.redaction.options.regex"));
    secretText =
        pattern(settings, "spark.redaction.string.regex")
            + "|"
            + pattern(settings, "spark.sql.redaction.string.regex");
  }

  /** Spark may have redacted the pattern itself, so one that this command is given counts too. */
  private static String pattern(Map<String, String> settings, String key) {
    return Stream.of(settings.getOrDefault(key, HIDDEN), System.getProperty(key, HIDDEN))
        .map(given -> given.equals(HIDDEN) ? "(?!)" : "(?:" + given + ")")
        .collect(Collectors.joining("|"));
  }

  static String withoutLogins(String text) {
    return LOGIN.matcher(text).replaceAll(HIDDEN);
  }

  String of(String text) {
    String open = StringUtils.left(text, SEARCHED_CHARACTERS).replaceAll(secretText, HIDDEN);
    String redacted = hideNamedValues(withoutLogins(open));
    return StringUtils.abbreviate(
        redacted.replaceAll("[\\s\\p{Cc}]+", " ").strip(), SHOWN_CHARACTERS);
  }

  private String hideNamedValues(String text) {
    StringBuilder shown = new StringBuilder();
    var names = NAMED_VALUE.matcher(text);
    int copied = 0;
    for (int from = 0; names.find(from); from = Math.max(copied, names.end())) {
      var value = VALUE.matcher(text).region(names.end(), text.length());
      if (secretNames.matcher(names.group(1)).find() && value.lookingAt()) {
        shown.append(text, copied, names.end()).append(HIDDEN);
        copied = value.end();
      }
    }
    return shown.append(text, copied, text.length()).toString();
  }
}
