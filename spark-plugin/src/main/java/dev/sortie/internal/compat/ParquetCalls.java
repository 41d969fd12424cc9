package dev.sortie.internal.compat;

import dev.sortie.arrow.internal.parquet.RowGroup;
import dev.sortie.arrow.internal.parquet.StoredPage;
import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.kernels.internal.parquet.LeafColumn;
import dev.sortie.kernels.internal.parquet.PageSummary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * What Sortie asks of a {@link ParquetLibrary}. A file is its {@code ParquetFileWriter}, a schema
 * its {@code MessageType}, and a column its {@code ColumnDescriptor}.
 */
public final class ParquetCalls {
  private static final String FILE_WRITER = "hadoop.ParquetFileWriter";

  /** It is what version 1 pages have, for the dictionary and for its ids. */
  private static final String DICTIONARY = "PLAIN_DICTIONARY";

  private final Invoker columns;
  private final Invoker primitiveType;
  private final Invoker codec;
  private final Invoker encoding;
  private final Invoker bytes;
  private final Invoker newDictionary;
  private final Invoker newStatistics;
  private final Invoker addNulls;
  private final Invoker binary;
  private final Map<Class<?>, Invoker> addValue = new HashMap<>();
  private final Invoker startBlock;
  private final Invoker startColumn;
  private final Invoker writeDictionary;
  private final Invoker writePage;
  private final Invoker endColumn;
  private final Invoker endBlock;
  private final Invoker nextBlockBytes;
  private final Invoker end;
  private final Optional<Invoker> abort;

  /** Files have had size statistics since 1.14. */
  private final Optional<SizeCalls> sizes;

  private record SizeCalls(
      Invoker newBuilder,
      Invoker build,
      Invoker repetitions,
      Invoker definitions,
      Invoker create) {}

  /** Writes the data pages of one column. */
  public interface DataPageWriter {
    /** The bounds are the least and the greatest value, as boxes or bytes, if there is any. */
    void write(StoredPage page, List<Object> bounds);
  }

  ParquetCalls(Reflection find, Class<?> file) throws ReflectiveOperationException {
    Class<?> column = type(find, file, "column.ColumnDescriptor");
    Class<?> primitive = type(find, file, "schema.PrimitiveType");
    Class<?> codecs = type(find, file, "hadoop.metadata.CompressionCodecName");
    Class<?> coding = type(find, file, "column.Encoding");
    Class<?> input = type(find, file, "bytes.BytesInput");
    Class<?> dictionary = type(find, file, "column.page.DictionaryPage");
    Class<?> statistics = type(find, file, "column.statistics.Statistics");
    Class<?> text = type(find, file, "io.api.Binary");
    columns = find.method(type(find, file, "schema.MessageType"), "getColumns", List.class);
    primitiveType = find.method(column, "getPrimitiveType", primitive);
    codec = find.method(codecs, "valueOf", codecs, String.class);
    encoding = find.method(coding, "valueOf", coding, String.class);
    bytes = find.method(input, "from", input, byte[].class);
    newDictionary = find.constructor(dictionary, input, int.class, int.class, coding);
    newStatistics =
        find.method(statistics, "createStats", statistics, type(find, file, "schema.Type"));
    addNulls = find.method(statistics, "incrementNumNulls", void.class, long.class);
    binary = find.method(text, "fromConstantByteArray", text, byte[].class);
    for (Class<?> value :
        List.of(boolean.class, int.class, long.class, float.class, double.class)) {
      addValue.put(
          ClassUtils.primitiveToWrapper(value),
          find.method(statistics, "updateStats", void.class, value));
    }
    addValue.put(byte[].class, find.method(statistics, "updateStats", void.class, text));
    startBlock = find.method(file, "startBlock", void.class, long.class);
    startColumn = find.method(file, "startColumn", void.class, column, long.class, codecs);
    writeDictionary = find.method(file, "writeDictionaryPage", void.class, dictionary);
    endColumn = find.method(file, "endColumn", void.class);
    endBlock = find.method(file, "endBlock", void.class);
    nextBlockBytes = find.method(file, "getNextRowGroupSize", long.class);
    end = find.method(file, "end", void.class, Map.class);
    abort =
        find.hasMethod(file, "^abort$")
            ? Optional.of(find.method(file, "abort", void.class))
            : Optional.empty();

    List<Class<?>> page =
        new ArrayList<>(
            List.of(int.class, int.class, input, statistics, long.class, coding, coding, coding));
    Optional<Class<?>> sized = sizeStatistics(find, file);
    if (sized.isPresent()) {
      page.addAll(
          List.of(type(find, file, "format.BlockCipher$Encryptor"), byte[].class, sized.get()));
      sizes = Optional.of(searchSizes(find, sized.get(), primitive));
    } else {
      sizes = Optional.empty();
    }
    writePage = find.method(file, "writeDataPage", void.class, page.toArray(Class<?>[]::new));
  }

  /** A class of the library that has this writer, by its name after the library's package. */
  public static Class<?> type(Reflection find, Class<?> file, String name)
      throws ClassNotFoundException {
    return find.typeBeside(file, file.getName().replace(FILE_WRITER, name));
  }

  private static Optional<Class<?>> sizeStatistics(Reflection find, Class<?> file) {
    try {
      return Optional.of(type(find, file, "column.statistics.SizeStatistics"));
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }

  private static SizeCalls searchSizes(Reflection find, Class<?> sizes, Class<?> primitive)
      throws ReflectiveOperationException {
    Class<?> builder = find.typeBeside(sizes, sizes.getName() + "$Builder");
    return new SizeCalls(
        find.method(sizes, "newBuilder", builder, primitive, int.class, int.class),
        find.method(builder, "build", sizes),
        find.method(sizes, "getRepetitionLevelHistogram", List.class),
        find.method(sizes, "getDefinitionLevelHistogram", List.class),
        find.constructor(sizes, primitive, long.class, List.class, List.class));
  }

  public List<?> columns(Object schema) {
    return (List<?>) columns.with(schema);
  }

  public void startBlock(Object file, long rows) {
    startBlock.with(file, rows);
  }

  public void startColumn(Object file, Object column, long entries, CompressionCodecName name) {
    startColumn.with(file, column, entries, codec.with(name.name()));
  }

  public void writeDictionary(Object file, RowGroup.StoredDictionary page) {
    writeDictionary.with(
        file,
        newDictionary.with(
            bytes.with(page.body()), page.rawBytes(), page.entries(), encoding.with(DICTIONARY)));
  }

  public DataPageWriter pageWriter(Object file, Object column, LeafColumn leaf) {
    Object type = primitiveType.with(column);
    Object repetitions = levelEncoding(leaf.maxRepetition());
    Object definitions = levelEncoding(leaf.maxDefinition());
    Optional<Function<PageSummary, Object>> sizer = sizes.map(calls -> sizer(calls, type, leaf));
    return (page, bounds) -> {
      PageSummary summary = page.summary();
      List<@Nullable Object> arguments =
          new ArrayList<>(
              List.of(
                  file,
                  summary.entries(),
                  page.rawBytes(),
                  bytes.with(page.body()),
                  statistics(type, summary.entries() - summary.values(), bounds),
                  (long) summary.rows(),
                  repetitions,
                  definitions,
                  encoding.with(page.usesDictionary() ? DICTIONARY : "PLAIN")));
      sizer.ifPresent(sized -> arguments.addAll(Arrays.asList(null, null, sized.apply(summary))));
      writePage.with(arguments.toArray());
    };
  }

  /** Version 1 pages name the old packing where they have no levels. */
  private Object levelEncoding(int highest) {
    return encoding.with(highest == 0 ? "BIT_PACKED" : "RLE");
  }

  /** The bounds go in as two values, since parquet-java has its own order for an INT96. */
  private Object statistics(Object type, long nulls, List<Object> bounds) {
    Object statistics = newStatistics.with(type);
    addNulls.with(statistics, nulls);
    for (Object bound : bounds) {
      Objects.requireNonNull(addValue.get(bound.getClass()))
          .with(statistics, bound instanceof byte[] ? binary.with(bound) : bound);
    }
    return statistics;
  }

  private static Function<PageSummary, Object> sizer(
      SizeCalls calls, Object type, LeafColumn leaf) {
    // Versions differ in which histograms they find worth keeping.
    Object empty =
        calls.build.with(calls.newBuilder.with(type, leaf.maxRepetition(), leaf.maxDefinition()));
    boolean keepsRepetitions = !((List<?>) calls.repetitions.with(empty)).isEmpty();
    boolean keepsDefinitions = !((List<?>) calls.definitions.with(empty)).isEmpty();
    return page ->
        calls.create.with(
            type,
            page.valueBytes(),
            histogram(page.repetitionCounts(), keepsRepetitions),
            histogram(page.definitionCounts(), keepsDefinitions));
  }

  private static List<Long> histogram(long[] counts, boolean isKept) {
    return isKept ? LongStream.of(counts).boxed().toList() : List.of();
  }

  public void endColumn(Object file) {
    endColumn.with(file);
  }

  /** Returns the most bytes that the next row group should have. */
  public long endBlock(Object file) {
    endBlock.with(file);
    return (Long) nextBlockBytes.with(file);
  }

  public void end(Object file, Map<String, String> footerKeys) {
    end.with(file, footerKeys);
  }

  /**
   * Leaves a file without its footer. From 1.17 parquet-java leaves the stream open too, since
   * closing it would complete an upload.
   */
  public void abandon(Object file, AutoCloseable stream) throws Exception {
    abort.ifPresent(call -> call.with(file));
    (file instanceof AutoCloseable closeable ? closeable : stream).close();
  }
}
