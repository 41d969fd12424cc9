package dev.sortie.assess.internal.model;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All the findings. This is the form of the JSON.
 *
 * @param applications those that would save the most first
 * @param total of the applications, without any that came after
 * @param changes empty unless there is a before and an after; so too {@code unmatched}
 * @param unmatchedQueries how many are unmatched
 */
public record Assessment(
    int formatVersion,
    List<Application> applications,
    Estimate total,
    List<Change> changes,
    int unmatchedQueries,
    List<Unmatched> unmatched,
    List<String> warnings) {
  private static final int FORMAT_VERSION = 1;

  public static Assessment of(
      List<Application> before, List<Application> after, List<String> warnings) {
    Matching matching = new Matching(before, after);
    List<Unmatched> unmatched = matching.unmatched();
    return new Assessment(
        FORMAT_VERSION,
        Stream.concat(before.stream(), after.stream())
            .sorted(Comparator.comparing(Application::estimate, Assessor.MOST_FIRST))
            .toList(),
        total(before),
        matching.changes(),
        unmatched.size(),
        unmatched,
        warnings);
  }

  /** Applications of one name, but for dates and the like, are runs of one job. */
  private static Estimate total(List<Application> applications) {
    EstimateSum sum = new EstimateSum();
    applications.stream()
        .collect(
            Collectors.toMap(
                each -> Fingerprints.withoutNumbers(each.name()),
                Application::estimate,
                Estimate::plus))
        .values()
        .forEach(sum::add);
    return sum.within(sum.taskSeconds());
  }
}
