package dev.sortie.assess.internal.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Pairs the queries of earlier logs with those of later ones, the surest pairs first. */
final class Matching {
  /** An application whose name is on the other side too is matched only with its namesakes. */
  private record ScopedQuery(String scope, Application application, QuerySummary query) {}

  private final List<Change> changes = new ArrayList<>();
  private List<ScopedQuery> before;
  private List<ScopedQuery> after;

  Matching(List<Application> earlier, List<Application> later) {
    before = later.isEmpty() ? List.of() : queries(earlier, later);
    after = queries(later, earlier);
    pair(query -> query.fingerprint() + described(query), false);
    pair(QuerySummary::fingerprint, false);
    // A step may read what an earlier one wrote elsewhere.
    pair(query -> query.outline() + described(query), false);
    pair(QuerySummary::outline, true);
  }

  private static String described(QuerySummary query) {
    return Fingerprints.withoutNumbers(query.description());
  }

  private static List<ScopedQuery> queries(List<Application> side, List<Application> other) {
    Set<String> names = other.stream().map(Application::name).collect(Collectors.toSet());
    List<ScopedQuery> queries = new ArrayList<>();
    for (Application application : side) {
      String scope = names.contains(application.name()) ? application.name() : "";
      application
          .queries()
          .forEach(query -> queries.add(new ScopedQuery(scope, application, query)));
    }
    return queries;
  }

  private void pair(Function<QuerySummary, String> key, boolean mustBeUnique) {
    Map<String, List<ScopedQuery>> earlier = grouped(before, key);
    Map<String, List<ScopedQuery>> later = grouped(after, key);
    for (String each : List.copyOf(earlier.keySet())) {
      List<QuerySummary> was = succeeded(earlier.getOrDefault(each, List.of()));
      List<QuerySummary> is = succeeded(later.getOrDefault(each, List.of()));
      if (!was.isEmpty() && !is.isEmpty() && !(mustBeUnique && (differ(was) || differ(is)))) {
        changes.add(Change.of(was, is));
        earlier.remove(each);
        later.remove(each);
      }
    }
    before = earlier.values().stream().flatMap(List::stream).toList();
    after = later.values().stream().flatMap(List::stream).toList();
  }

  private static Map<String, List<ScopedQuery>> grouped(
      List<ScopedQuery> side, Function<QuerySummary, String> key) {
    return side.stream()
        .collect(
            Collectors.groupingBy(
                each -> key.apply(each.query()) + "\n" + each.scope(),
                LinkedHashMap::new,
                Collectors.toList()));
  }

  private static List<QuerySummary> succeeded(List<ScopedQuery> queries) {
    return queries.stream().map(ScopedQuery::query).filter(Matching::isMeasured).toList();
  }

  private static boolean isMeasured(QuerySummary query) {
    return query.medianTaskSeconds() > 0;
  }

  private static boolean differ(List<QuerySummary> queries) {
    return queries.stream().map(QuerySummary::fingerprint).distinct().count() > 1;
  }

  /** The largest first. */
  List<Change> changes() {
    return changes.stream()
        .sorted(
            Comparator.comparingDouble(
                each -> -Math.abs(each.taskSecondsBefore() - each.taskSecondsAfter())))
        .toList();
  }

  /** The longest first. */
  List<Unmatched> unmatched() {
    return Stream.concat(
            before.stream().map(each -> unmatched("before", each)),
            after.stream().map(each -> unmatched("after", each)))
        .sorted(Comparator.comparingDouble(Unmatched::taskSeconds).reversed())
        .toList();
  }

  private static Unmatched unmatched(String side, ScopedQuery scoped) {
    QuerySummary query = scoped.query();
    return new Unmatched(
        side,
        scoped.application().name(),
        query.fingerprint(),
        query.description(),
        query.estimate().taskSeconds(),
        isMeasured(query)
            ? "no query that succeeded on the other side is sure to be the same"
            : "none of its runs succeeded and took any time");
  }
}
