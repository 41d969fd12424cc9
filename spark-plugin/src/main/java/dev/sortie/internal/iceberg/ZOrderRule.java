package dev.sortie.internal.iceberg;

import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.log.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * Iceberg computes a Z-order key a bit at a time, in functions that hide its settings. This learns
 * them by calling the functions, and puts {@link ZOrderKey} in their place if it gives the same
 * bytes for some trying values.
 */
public final class ZOrderRule extends Rule<LogicalPlan> {
  private static final Pattern INTERLEAVE = Pattern.compile("INTERLEAVE_BYTES");
  private static final Pattern TO_BYTES =
      Pattern.compile("[A-Z_]+_ORDERED_BYTES|(BOOLEAN|STRING)-LEXICAL-BYTES|BYTE-TRUNCATE");

  private static final long[] NUMBERS = {0, -1, 0x0123_4567_89AB_CDEFL, -77_777_777_777L, 5};
  private static final String[] TEXTS = {"", "z", "a long text, of ASCII", "é€😀é€😀", "1234567é"};

  private ZOrderRule() {}

  public static void addTo(SparkSessionExtensions extensions) {
    // The rule looks through every query, which a session with no Iceberg need not pay for.
    if (IcebergVersion.refusal().isEmpty()) {
      extensions.injectPlanNormalizationRule(session -> new ZOrderRule());
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan node = plan.mapChildren(this::apply);
    return node instanceof Project ? node.mapExpressions(ZOrderRule::replace) : node;
  }

  private static Expression replace(Expression column) {
    if (column instanceof Alias alias
        && isCall(alias.child(), INTERLEAVE)
        && alias.child().children().head() instanceof CreateArray parts
        && parts.children().size() <= ZOrderBytes.MAX_COLUMNS
        && parts.children().forall(part -> isCall(part, TO_BYTES))
        && Setting.ENABLED.valueIn(SQLConf.get())) {
      List<Expression> inputs =
          Scala.list(parts.children()).stream().map(part -> part.children().head()).toList();
      return learn(alias.child(), inputs)
          .map(bytes -> withChildren(alias, List.of(new ZOrderKey(inputs, bytes))))
          .orElse(column);
    }
    return column;
  }

  private static boolean isCall(Expression value, Pattern name) {
    return value instanceof ScalaUDF call
        && call.children().size() == 1
        && call.udfName().isDefined()
        && name.matcher(call.udfName().get()).matches();
  }

  private static Optional<ZOrderBytes> learn(Expression key, List<Expression> inputs) {
    try {
      Expression stock = runnable(key);
      List<Object[]> samples =
          IntStream.rangeClosed(0, NUMBERS.length).mapToObj(row -> sample(inputs, row)).toList();
      Object[] first = samples.get(0);
      List<Integer> widths =
          Scala.list(stock.children().head().children()).stream()
              .map(part -> evaluate(part, first).length)
              .toList();
      int keyBytes = evaluate(stock, first).length;
      return Stream.of(Long.SIZE - 1, Integer.SIZE - 1)
          .map(signShift -> new ZOrderBytes(widths, keyBytes, signShift))
          .filter(
              ours ->
                  samples.stream()
                      .allMatch(row -> Arrays.equals(evaluate(stock, row), ours.apply(row))))
          .findFirst();
    } catch (Exception e) {
      // Such as 1.11's function for a boolean, which fails on a null.
      Log.LOGGER.info("Sortie leaves a Z-order key to Iceberg: {}", e.toString());
      return Optional.empty();
    }
  }

  /** Over a row of the inputs. Iceberg's functions get their buffers when they are deserialized. */
  private static Expression runnable(Expression key) {
    Expression array = key.children().head();
    List<Expression> parts = new ArrayList<>();
    for (Expression part : Scala.list(array.children())) {
      DataType type = part.children().head().dataType();
      parts.add(withChildren(part, List.of(new BoundReference(parts.size(), type, true))));
    }
    Expression bound = withChildren(key, List.of(withChildren(array, parts)));
    SerializerInstance copier = SparkEnv.get().closureSerializer().newInstance();
    ClassTag<Expression> tag = Scala.tag(Expression.class);
    return copier.deserialize(
        copier.serialize(bound, tag), Utils.getContextOrSparkClassLoader(), tag);
  }

  private static Expression withChildren(Expression parent, List<Expression> children) {
    return parent.withNewChildren(Scala.seq(children));
  }

  private static byte[] evaluate(Expression stock, Object[] row) {
    return (byte[]) stock.eval(new GenericInternalRow(row));
  }

  /** Each column has each value, and a null, in one of the rows. */
  private static Object[] sample(List<Expression> inputs, int row) {
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> value(inputs.get(i).dataType(), (row + i) % (NUMBERS.length + 1)))
        .toArray();
  }

  private static @Nullable Object value(DataType type, int index) {
    if (index == NUMBERS.length) {
      return null;
    }
    long number = NUMBERS[index];
    return switch (type.typeName()) {
      case "boolean" -> number > 0;
      case "byte" -> (byte) number;
      case "short" -> (short) number;
      case "integer" -> (int) number;
      case "long", "timestamp_ntz" -> number;
      case "float" -> number / 7f;
      case "double" -> number / 7d;
      case "string" -> UTF8String.fromString(TEXTS[index]);
      case "binary" -> UTF8String.fromString(TEXTS[index]).getBytes();
      default -> throw new IllegalArgumentException(type.typeName());
    };
  }
}
