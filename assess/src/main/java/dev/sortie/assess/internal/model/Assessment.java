package dev.sortie.assess.internal.model;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * All the findings. This is the form of the JSON.
 *
 * @param applications those that would save the most first
 * @param changes empty unless there is a before and an after
 * @param unmatchedQueries how many ran only before, or only after
 */
public record Assessment(
    int formatVersion,
    List<Application> applications,
    List<Change> changes,
    int unmatchedQueries,
    List<String> warnings) {
  private static final int FORMAT_VERSION = 1;

  public static Assessment of(
      List<Application> before, List<Application> after, List<String> warnings) {
    var earlier = Change.keyed(before, after);
    var later = Change.keyed(after, before);
    List<Change> changes = Change.between(earlier, later);
    return new Assessment(
        FORMAT_VERSION,
        Stream.concat(before.stream(), after.stream())
            .sorted(Comparator.comparing(Application::estimate, Assessor.MOST_FIRST))
            .toList(),
        changes,
        after.isEmpty() ? 0 : earlier.size() + later.size() - 2 * changes.size(),
        warnings);
  }
}
