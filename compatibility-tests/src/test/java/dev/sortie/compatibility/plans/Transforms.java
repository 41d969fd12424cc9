package dev.sortie.compatibility.plans;

import static dev.sortie.compatibility.plans.Operation.method;
import static dev.sortie.compatibility.plans.Operation.sql;
import static org.apache.spark.sql.functions.expr;

import org.apache.spark.sql.Dataset;

/** The operations that have inputs. */
final class Transforms {
  /** A UDF that {@link Workbench} registers. */
  static final String UDF_NAME = "modulo_three";

  static final String PLANTED_ERROR = "DIVIDE_BY_ZERO";

  private Transforms() {}

  /** Sort keys that leave ties. */
  static String partialOrder(Dice dice) {
    return dice.oneOf("k", "k", "k DESC", "s DESC NULLS FIRST", "n", "k NULLS LAST, s");
  }

  /** Sort keys under which only equal rows tie. */
  static String totalOrder(Dice dice, Step input) {
    String first = dice.percent(30) ? dice.oneOf("id", "id DESC") : partialOrder(dice) + ", id";
    return input.isInIdOrder() ? first : first + ", k, s, n";
  }

  static String limit(Dice dice) {
    return dice.oneOf("LIMIT 1", "LIMIT 3", "LIMIT 10", "LIMIT 100", "LIMIT 9 OFFSET 2");
  }

  /** Keeps the rows somewhere. */
  static Operation store(Dice dice, RowShape shape) {
    return switch (dice.between(0, 9)) {
      case 0 -> method(Ingredient.CHECKPOINT, "checkpoint()", Dataset::checkpoint);
      case 1, 2 -> method(Ingredient.CHECKPOINT, "localCheckpoint()", Dataset::localCheckpoint);
      case 3 -> dice.oneOf(FileLayout.values()).roundTrip(dice.oneOf("parquet", "orc"), shape);
      default -> method(Ingredient.CACHE, "cache()", Dataset::cache);
    };
  }

  /** Moves the rows, or orders them. */
  static Operation arrange(Dice dice) {
    if (dice.percent(20)) {
      int partitions = dice.oneOf(1, 1, 2);
      return method(
          Ingredient.COALESCE, "coalesce(" + partitions + ")", rows -> rows.coalesce(partitions));
    }
    if (dice.percent(25)) {
      return sql(
          Ingredient.SORT,
          "SELECT * FROM $1 %s",
          dice.oneOf(
              "CLUSTER BY k",
              "SORT BY k, id",
              "ORDER BY " + partialOrder(dice),
              "ORDER BY id",
              "DISTRIBUTE BY k SORT BY s"));
    }
    return sql(
        Ingredient.REPARTITION,
        "SELECT /*+ %s */ * FROM $1",
        dice.oneOf(
            "REPARTITION(1)",
            "REPARTITION(3)",
            "REPARTITION(k)",
            "REPARTITION(k)",
            "REPARTITION(2, k)",
            "REPARTITION(3, k)",
            "REPARTITION(2, s, k)",
            "REPARTITION_BY_RANGE(k)",
            "REPARTITION_BY_RANGE(3, k, id)",
            "REBALANCE",
            "REBALANCE(k)"));
  }

  /** Takes a row at a time. */
  static Operation map(Dice dice) {
    return switch (dice.between(0, 7)) {
      case 0, 1 ->
          sql(
              Ingredient.FILTER,
              "SELECT * FROM $1 WHERE %s",
              dice.oneOf(
                  "id % 3 > 0",
                  "id > 9", "k = 1", "k IS NULL OR k > 0", "s IS NOT NULL", "k > 99"));
      case 2 ->
          sql(
              Ingredient.UDF,
              dice.oneOf("SELECT id, s, n, %s(id) k FROM $1", "SELECT * FROM $1 WHERE %s(id) > 0"),
              UDF_NAME);
      case 3, 4 ->
          sql(
              Ingredient.FAILING_ROW,
              dice.oneOf(
                  "SELECT id, s, n, int(10 div (id - %d)) k FROM $1",
                  "SELECT * FROM $1 WHERE 10 div (id - %d) < 99"),
              dice.oneOf(7, 19));
      default ->
          new Operation(
              Ingredient.OBSERVE,
              "spark.table(\"$1\").observe(\"$0\", expr(\"count(*)\"), expr(\"sum(id)\"))",
              scope -> scope.input().observe(scope.name(), expr("count(*)"), expr("sum(id)")));
    };
  }

  /** Needs its input grouped or in order. */
  static Operation consume(Dice dice, Step input) {
    return switch (dice.between(0, 6)) {
      case 0, 1 -> dice.percent(40) ? oneRow(dice, input) : aggregate(dice);
      case 2, 3, 4 -> window(dice, input);
      case 5 ->
          sql(
              Ingredient.LIMIT,
              "SELECT * FROM $1 ORDER BY %s %s",
              totalOrder(dice, input),
              limit(dice));
      default ->
          sql(
              Ingredient.LIMIT,
              "SELECT * FROM $1 %s",
              dice.oneOf(
                  "LIMIT 99999",
                  "ORDER BY k LIMIT 99999",
                  "ORDER BY " + totalOrder(dice, input) + " OFFSET 2"));
    };
  }

  /** Spark sorts for the least string or struct, and hashes for the least number. */
  private static Operation aggregate(Dice dice) {
    return sql(
        Ingredient.AGGREGATE,
        dice.oneOf(
            "SELECT sum(id) id, max(s) s, min(n) n, k FROM $1 GROUP BY k",
            "SELECT count(DISTINCT id) id, s, min(n) n, k FROM $1 GROUP BY k, s",
            "SELECT count(*) id, min(s) s, max(n) n, max(k) k FROM $1",
            "SELECT bigint(size(collect_set(id))) id, max(s) s, n, min(k) k FROM $1 GROUP BY n",
            "SELECT max(struct(id, k)).id id, max(s) s, max(n) n, k FROM $1 GROUP BY k",
            "SELECT DISTINCT * FROM $1"));
  }

  /** Only equal rows tie, or else the input's order is defined. */
  private static Operation oneRow(Dice dice, Step input) {
    if (input.isInIdOrder() && dice.percent(60)) {
      // Spark's sort by one key is a radix sort, which does not keep ties in order.
      return dice.percent(50)
          ? method(
              Ingredient.AGGREGATE,
              "dropDuplicates(\"s\", \"k\")",
              rows -> rows.dropDuplicates("s", "k"))
          : sql(Ingredient.AGGREGATE, "SELECT last(id) id, s, last(n) n, k FROM $1 GROUP BY s, k");
    }
    return sql(
        Ingredient.AGGREGATE,
        "SELECT r.* FROM (SELECT %s r FROM $1 GROUP BY %s)",
        dice.oneOf(
            "max_by(struct(id, s, n, k), struct(id, k, s, n))",
            "min_by(struct(id, s, n, k), struct(s, n, k, id))",
            "min(struct(id, s, n, k))"),
        dice.oneOf("k", "k", "s, k", "n"));
  }

  static Operation window(Dice dice, Step input) {
    String groups =
        dice.oneOf("PARTITION BY k", "PARTITION BY k", "PARTITION BY s, k", "PARTITION BY n", "");
    String total = groups + " ORDER BY " + totalOrder(dice, input);
    String partial = groups + " ORDER BY " + partialOrder(dice);
    if (dice.percent(25)) {
      return sql(
          Ingredient.WINDOW,
          "SELECT id, s, n, k FROM (SELECT *, %s r FROM $1) WHERE r <= 2",
          dice.oneOf("row_number() OVER (" + total + ")", "rank() OVER (" + partial + ")"));
    }
    return sql(
        Ingredient.WINDOW,
        "SELECT id + 10 * %s id, s, n, k FROM $1",
        dice.oneOf(
            "count(*) OVER (" + groups + ")",
            "row_number() OVER (" + total + ")",
            "lag(id, 1, 0) OVER (" + total + ")",
            "dense_rank() OVER (" + partial + ")",
            "sum(id) OVER (" + partial + ")"));
  }

  /** Has two inputs. */
  static Operation combine(Dice dice) {
    return switch (dice.between(0, 9)) {
      case 0, 1, 2, 3 -> sql(Ingredient.UNION, "SELECT * FROM $1 UNION ALL SELECT * FROM $2");
      case 4, 5 -> subquery(dice);
      default -> join(dice);
    };
  }

  private static Operation join(Dice dice) {
    if (dice.percent(10)) {
      return sql(
          Ingredient.JOIN,
          "SELECT * FROM $1 %s SELECT * FROM $2",
          dice.oneOf("INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"));
    }
    String kind =
        dice.oneOf("INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI", "CROSS");
    return sql(
        Ingredient.JOIN,
        "SELECT %s%s FROM $1 a %s JOIN $2 b ON %s",
        dice.percent(50)
            ? ""
            : "/*+ %s(b) */ "
                .formatted(
                    dice.oneOf(
                        "MERGE", "MERGE", "SHUFFLE_HASH", "BROADCAST", "SHUFFLE_REPLICATE_NL")),
        kind.startsWith("LEFT ")
            ? "a.*"
            : "nvl(a.id, 0) + 3 * nvl(b.id, 0) id, b.s, a.n, " + dice.oneOf("a.k", "a.k", "b.k"),
        kind,
        dice.oneOf(
            "a.k = b.k",
            "a.k = b.k",
            "a.k <=> b.k",
            "a.id = b.id",
            "a.k = b.k AND a.s = b.s",
            "a.n = b.n",
            "a.k = b.k AND a.id < b.id",
            "a.id < b.k"));
  }

  private static Operation subquery(Dice dice) {
    return sql(
        Ingredient.SUBQUERY,
        "SELECT * FROM $1 a WHERE %s",
        dice.oneOf(
            "k IN (SELECT k FROM $2 WHERE id > 9)",
            "id NOT IN (SELECT k FROM $2 WHERE k > 0)",
            "id < 9 OR EXISTS (SELECT 1 FROM $2 b WHERE a.k = b.k AND a.id < b.id)",
            "id >= (SELECT id FROM $2 ORDER BY id LIMIT 1 OFFSET 2)",
            "id > (SELECT count(*) FROM (SELECT * FROM $2 LIMIT 5))",
            "s < (SELECT max(s) FROM $2 b WHERE a.k = b.k)"));
  }
}
