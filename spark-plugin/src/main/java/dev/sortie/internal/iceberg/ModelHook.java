package dev.sortie.internal.iceberg;

import static dev.sortie.internal.iceberg.IcebergVersion.PACKAGE;

import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection;
import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.internal.compat.Reflection.Overrider;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Wraps the model by which Iceberg writes Spark's rows as Parquet, since its registry refuses a
 * second one. The wrapper passes on all but the building of a marked task's data files.
 */
final class ModelHook {
  private static final Probed<Optional<ModelHook>> FOUND =
      Probed.by(IcebergVersion.ifKnown(ModelHook::new));

  private final Class<?> parquetModel;
  private final Invoker registered;
  private final Invoker rowType;
  private final Invoker writeBuilder;
  private final Invoker content;
  private final Invoker engineSchema;
  private final Invoker build;
  private final Invoker outputFile;
  private final Invoker location;
  private final Overrider models;
  private final Overrider builders;
  private final Overrider appenders;

  private ModelHook(Reflection find) throws ReflectiveOperationException {
    Class<?> model = find.type(PACKAGE + "formats.FormatModel");
    Class<?> builder = find.type(PACKAGE + "formats.ModelWriteBuilder");
    Class<?> appender = find.type(PACKAGE + "io.FileAppender");
    Class<?> encrypted = find.type(PACKAGE + "encryption.EncryptedOutputFile");
    Class<?> output = find.type(PACKAGE + "io.OutputFile");
    parquetModel = find.type(PACKAGE + "parquet.ParquetFormatModel");
    Class<?> parquetBuilder = find.type(parquetModel.getName() + "$WriteBuilderWrapper");
    registered =
        find.hiddenMethod(find.type(PACKAGE + "formats.FormatModelRegistry"), "models", Map.class);
    rowType = find.method(model, "type", Class.class);
    writeBuilder = find.method(model, "writeBuilder", builder, encrypted);
    content = find.field(parquetBuilder, "content", Enum.class);
    engineSchema = find.field(parquetBuilder, "engineSchema", Object.class);
    build = find.method(builder, "build", appender);
    outputFile = find.method(encrypted, "encryptingOutputFile", output);
    location = find.method(output, "location", String.class);
    models = find.overrider(model, "writeBuilder");
    builders = find.overrider(builder, "build");
    appenders = find.overrider(appender, "add", "length", "close", "metrics", "splitOffsets");
  }

  /** Does nothing the second time, or if the model is not Iceberg's own. */
  static void install() {
    FOUND.get().ifPresent(ModelHook::wrapRegistered);
  }

  @SuppressWarnings("unchecked")
  private void wrapRegistered() {
    Map<Object, Object> all = (Map<Object, Object>) registered.with();
    all.forEach(
        (key, model) -> {
          if (model.getClass() == parquetModel && rowType.with(model) == InternalRow.class) {
            all.replace(key, model, models.wrap(model, file -> builder(model, file[0])));
          }
        });
  }

  private Object builder(Object model, Object file) {
    Object builder = writeBuilder.with(model, file);
    return MarkedTask.current()
        .map(task -> builders.wrap(builder, none -> appender(task, builder, file)))
        .orElse(builder);
  }

  private Object appender(MarkedTask task, Object builder, Object file) {
    Object built = build.with(builder);
    Optional<StockAppender> stock = StockAppender.of(built);
    if (stock.isEmpty()
        || !((Enum<?>) content.with(builder)).name().equals("DATA")
        || !(engineSchema.with(builder) instanceof StructType rows)) {
      return built;
    }
    Optional<String> refusal = stock.get().refusal(rows);
    if (refusal.isPresent()) {
      IcebergRule.logRefusal(refusal.get());
      return built;
    }
    DataFileAppender ours =
        task.replace(stock.get(), rows, (String) location.with(outputFile.with(file)));
    return appenders.wrap(
        built,
        row -> {
          ours.add((InternalRow) row[0]);
          return null;
        },
        none -> ours.length(),
        none -> {
          ours.close();
          return null;
        },
        none -> ours.metrics(),
        none -> ours.splitOffsets());
  }
}
