package dev.sortie.compatibility.plans;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/**
 * A query and its settings. Its rows do not depend on timing.
 *
 * @param definedOrder what the query defines of its rows' order, in a form that can be compared
 */
record Recipe(
    Map<String, String> settings, Step result, Function<List<Row>, List<String>> definedOrder) {

  Recipe with(Step other) {
    return new Recipe(settings, other, definedOrder);
  }

  Recipe with(String setting, String value) {
    Map<String, String> more = new TreeMap<>(settings);
    more.put(setting, value);
    return new Recipe(more, result, definedOrder);
  }

  Recipe without(String setting) {
    Map<String, String> fewer = new TreeMap<>(settings);
    fewer.remove(setting);
    return new Recipe(fewer, result, definedOrder);
  }

  boolean isAdaptive() {
    return !"false".equals(settings.get("spark.sql.adaptive.enabled"));
  }

  boolean has(Ingredient ingredient) {
    return result.inOrder().stream().anyMatch(step -> step.operation().ingredient() == ingredient);
  }

  /** The name of the step, and then those of its inputs. */
  List<String> names(Step step) {
    List<Step> steps = result.inOrder();
    return Stream.concat(Stream.of(step), step.inputs().stream())
        .map(each -> "v" + steps.indexOf(each))
        .toList();
  }

  /** For PySpark or Spark's Scala shell, with Spark's SQL functions imported. */
  String script() {
    StringBuilder script = new StringBuilder();
    Map<String, String> all = new TreeMap<>(Workbench.BASE_SETTINGS);
    all.putAll(settings);
    all.forEach(
        (key, value) -> script.append("spark.conf.set(\"%s\", \"%s\")\n".formatted(key, value)));
    for (Step step : result.inOrder()) {
      String use = step.equals(result) ? ".collect()" : ".createOrReplaceTempView(\"$0\")";
      script.append(Operation.fill(step.operation().code() + use, names(step))).append('\n');
    }
    return script.toString();
  }
}
