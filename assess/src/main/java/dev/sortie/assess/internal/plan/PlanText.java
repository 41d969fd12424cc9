package dev.sortie.assess.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes apart the lists in a plan's lines, which Spark cuts short. */
public final class PlanText {
  private static final Pattern OMITTED = Pattern.compile("\\.\\.\\. (\\d{1,9}) more fields?");

  private PlanText() {}

  /** The items that are shown of the list that follows the first {@code opening}, if any does. */
  public static List<String> items(String text, String opening) {
    return split(text, opening, "([", ")]").stream()
        .filter(item -> !OMITTED.matcher(item).matches())
        .toList();
  }

  /** The length of that list, with the items that are not shown. */
  static int length(String text, String opening) {
    int length = 0;
    for (String item : split(text, opening, "([", ")]")) {
      Matcher omitted = OMITTED.matcher(item);
      length += omitted.matches() ? Integer.parseInt(omitted.group(1)) : 1;
    }
    return length;
  }

  static List<String> fields(String schema) {
    return split(schema, "<", "(<", ")>");
  }

  private static List<String> split(String text, String opening, String opens, String closes) {
    List<String> items = new ArrayList<>();
    int found = text.indexOf(opening);
    int start = found + opening.length();
    int depth = found < 0 ? 0 : 1;
    for (int i = start; depth > 0 && i < text.length(); i++) {
      char next = text.charAt(i);
      if (opens.indexOf(next) >= 0) {
        depth++;
      } else if (closes.indexOf(next) >= 0) {
        depth--;
      }
      if (i > start && (depth == 0 || (depth == 1 && next == ','))) {
        items.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    return items;
  }
}
