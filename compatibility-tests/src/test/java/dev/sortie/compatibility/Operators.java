package dev.sortie.compatibility;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkPlanInfo;

/** Reads plans as the SQL tab does, in ways that link under either Scala. */
final class Operators {
  static final String SORT = "SortieSort";
  static final String EXCHANGE = "SortieExchange";
  static final String TOP_K = "SortieTopK";
  static final Set<String> STOCK_SORTS = Set.of("Sort", "TakeOrderedAndProject");

  private Operators() {}

  /** The names of the sorts, top-ks and exchanges, parents first. */
  static List<String> of(Dataset<?> query) {
    return of(query.queryExecution().executedPlan());
  }

  static List<String> of(SparkPlan plan) {
    return names(SparkPlanInfo.fromSparkPlan(plan))
        .filter(n -> n.startsWith("Sortie") || n.equals("Exchange") || STOCK_SORTS.contains(n))
        .toList();
  }

  private static Stream<String> names(SparkPlanInfo node) {
    List<SparkPlanInfo> children =
        // Below this node is the logical plan that adaptive execution found it need not run.
        node.nodeName().equals("EmptyRelation") ? List.of() : sequence(node, "children");
    return Stream.concat(Stream.of(node.nodeName()), children.stream().flatMap(Operators::names));
  }

  /** Calls a method that returns a {@code Seq}, whose package differs between Scalas. */
  static <T> List<T> sequence(Object target, String method, Object... arguments) {
    try {
      Object result =
          Stream.of(target.getClass().getMethods())
              .filter(m -> m.getName().equals(method) && m.getParameterCount() == arguments.length)
              .findFirst()
              .orElseThrow()
              .invoke(target, arguments);
      @SuppressWarnings("unchecked")
      var items = ((scala.collection.Iterable<T>) result).iterator();
      List<T> list = new ArrayList<>();
      while (items.hasNext()) {
        list.add(items.next());
      }
      return list;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
