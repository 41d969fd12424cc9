package dev.sortie.compatibility.groups;

import dev.sortie.compatibility.plans.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A query of one aggregate, and the settings that it runs under.
 *
 * @param distinctBy if there are any, the query's duplicates are dropped by these columns
 */
record AggregateQuery(
    String sql, List<String> distinctBy, Map<String, String> settings, Taken taken)
    implements DrawnQuery {
  /** Which of the aggregate's steps Sortie must run. */
  enum Taken {
    ALL,
    /** The last at least, though the one before the shuffle may be Spark's. */
    LAST,
    /** That depends on the operators that this Spark puts between the sort and the aggregate. */
    ANY,
    NONE
  }

  private static final Pattern ADJACENT_STEPS =
      Pattern.compile("SortAggregate.*\\R\\W*SortAggregate");

  static AggregateQuery of(long seed, List<SampleColumn> columns) {
    return new QueryDice(new Dice(seed), columns).draw();
  }

  @Override
  public boolean ranAsExpected(String plan) {

    boolean hasOurs = plan.contains("SortieGroup");
    return switch (taken) {
      case ALL -> hasOurs && !plan.contains("SortAggregate");
      // With no shuffle, one step is straight above the other, or there is only one.
      case LAST -> hasOurs || !plan.contains("partial_") || ADJACENT_STEPS.matcher(plan).find();
      case ANY -> true;
      case NONE -> !hasOurs;
    };
  }

  @Override
  public Dataset<Row> in(SparkSession spark) {
    Dataset<Row> rows = spark.sql(sql);
    return distinctBy.isEmpty() ? rows : rows.dropDuplicates(distinctBy.toArray(String[]::new));
  }

  private static final class QueryDice {
    private final Dice dice;
    private final List<SampleColumn> columns;
    private final List<String> keys;
    private Taken taken = Taken.ALL;

    QueryDice(Dice dice, List<SampleColumn> columns) {
      this.dice = dice;
      this.columns = columns;
      keys = some(dice.oneOf(1, 1, 1, 2, 2, 3), this::ordered);
    }

    AggregateQuery draw() {
      String source = source();
      if (dice.percent(15)) {
        // Spark sorts only if a column of varying length is no key.
        List<String> all = new ArrayList<>(List.of("labels kept"));
        all.addAll(Stream.concat(keys.stream(), some(4, this::any).stream()).distinct().toList());
        String sql = "SELECT %s FROM %s".formatted(String.join(", ", all), source);
        return new AggregateQuery(sql, keys, settings(), taken);
      }
      return new AggregateQuery(aggregate(source), List.of(), settings(), taken);
    }

    private String source() {
      String rows = dice.percent(25) ? FILES : ROWS;
      rows += dice.percent(25) ? " WHERE id % 3 > 0" : "";
      String byKeys = String.join(", ", keys);
      return "(SELECT %s)"
          .formatted(
              switch (dice.between(0, 19)) {
                case 0, 1 -> "* FROM %s DISTRIBUTE BY %s".formatted(rows, keys.get(0));
                case 2 -> "/*+ COALESCE(1) */ * FROM " + rows;
                case 3 -> {
                  atMost(Taken.ANY);
                  yield "* FROM %s DISTRIBUTE BY %s SORT BY %2$s, %s DESC"
                      .formatted(rows, byKeys, ordered());
                }
                case 4 -> {
                  atMost(Taken.ANY);
                  yield "* FROM %s SORT BY %s, id DESC".formatted(rows, byKeys);
                }
                default -> "* FROM " + rows;
              });
    }

    private String aggregate(String source) {
      String struct = "struct(id, " + String.join(", ", some(3, this::ordered)) + ")";
      List<String> calls = calls(struct);
      boolean hasKeys = !dice.percent(2);
      if (!hasKeys) {
        atMost(Taken.NONE);
      }
      List<String> results = new ArrayList<>(hasKeys ? keys : List.of());
      for (int i = 0; i < calls.size(); i++) {
        results.add(calls.get(i) + " v" + i);
      }
      String grouped =
          "SELECT %s FROM %s%s"
              .formatted(
                  String.join(", ", results),
                  source,
                  hasKeys ? " GROUP BY " + String.join(", ", keys) : "");
      String all =
          IntStream.range(1, calls.size()).mapToObj(i -> ", v" + i).collect(Collectors.joining());
      return switch (dice.between(0, 19)) {
        case 0, 1, 2, 3 -> "SELECT v0.*%s FROM (%s)".formatted(all, grouped);
        case 4 -> "SELECT * FROM (%s) WHERE v0.id %% 2 = 0".formatted(grouped);
        case 5 -> "SELECT *, 6 DIV (v0.id %% 50) FROM (%s)".formatted(grouped);
        case 6 -> "%s UNION ALL %1$s".formatted(grouped);
        case 7 -> {
          atMost(Taken.LAST);
          yield "SELECT *, monotonically_increasing_id() FROM (%s)".formatted(grouped);
        }
        default -> grouped;
      };
    }

    /** The first gives a struct that has the id of the row. */
    private List<String> calls(String struct) {
      String direction = dice.oneOf("min", "max");
      String order =
          dice.percent(20) ? "struct(%s, %s)".formatted(ordered(), ordered()) : ordered();
      List<String> calls = new ArrayList<>();
      int kind = dice.between(0, 9);
      if (kind < 2) {
        String fields = String.join(", ", some(3, this::ordered));
        // With no id in it, structs that differ can tie.
        String id = dice.oneOf("id", "id % 2 id", "sparse id");
        calls.add("%s(struct(%s, %s))".formatted(direction, fields, id));
      } else {
        String call =
            kind < 5
                ? dice.oneOf("first(%s)", "last(%s)", "any_value(%s)")
                : direction + "_by(%s, " + order + ")";
        calls.add(
            call.formatted(
                dice.percent(15) ? "named_struct('id', id, 'inner', " + struct + ")" : struct));
        some(dice.between(0, 5), this::value).forEach(value -> calls.add(call.formatted(value)));
        if (kind >= 5 && dice.percent(15)) {
          calls.add(direction + "(" + order + ")");
          atMost(order.matches("[a-z_]+") && tiesAreIdentical(order) ? Taken.ALL : Taken.ANY);
        }
        if (dice.percent(8)) {
          // Spark evaluates it for some rows alone, so whether it fails shows which.
          calls.add(call.formatted("6 DIV (id %% %d - 3)".formatted(dice.oneOf(7, 1000))));
          atMost(Taken.LAST);
        }
      }
      if (dice.percent(10)) {
        calls.add(
            dice.oneOf(
                "first(words) IGNORE NULLS",
                "last(words, true)",
                "first(words) FILTER (WHERE id % 2 = 0)",
                "count(DISTINCT ints)",
                "count(*)",
                "struct(first(labels), last(labels))",
                "struct(min_by(labels, id), max_by(labels, id))",
                "struct(max_by(labels, id), max_by(labels, ints))",
                "struct(max_by(labels, zeros), max(zeros))"));
        atMost(Taken.NONE);
      }
      return calls;
    }

    private static boolean tiesAreIdentical(String column) {
      return List.of("ints", "longs", "sparse", "words", "lines", "times", "amounts")
          .contains(column);
    }

    private String value() {
      return dice.percent(10)
          ? dice.oneOf("pairs.y", "ints IS NULL", "coalesce(words, lines)", "7")
          : any();
    }

    private Map<String, String> settings() {
      return new TreeMap<>(
          Map.of(
              "spark.sql.ansi.enabled", dice.oneOf("true", "false"),
              "spark.sql.adaptive.enabled", dice.oneOf("true", "false"),
              "spark.sql.shuffle.partitions", dice.oneOf("1", "2", "2", "3"),
              "spark.sortie.maxRunRows", dice.oneOf("16", "1000", "100000"),
              // Compiling a query's code takes longer than all else.
              "spark.sql.codegen.factoryMode", dice.percent(20) ? "FALLBACK" : "NO_CODEGEN"));
    }

    private void atMost(Taken most) {
      taken = most.compareTo(taken) > 0 ? most : taken;
    }

    private String any() {
      return dice.among(columns).toString();
    }

    private String ordered() {
      return dice.among(columns.stream().filter(SampleColumn::hasOrder).toList()).toString();
    }

    private static List<String> some(int most, Supplier<String> next) {
      return Stream.generate(next).limit(most).distinct().toList();
    }
  }
}
