package dev.sortie.internal.transport;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.GarbageCollectionNotificationInfo;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.loading.BatchLoader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlockCompressorTest {
  private static final StructType SCHEMA = StructType.fromDDL("id long, s string");

  private final RowLayout layout =
      new RowLayout(List.copyOf(Scala.list(DataTypeUtils.toAttributes(SCHEMA))), List.of(), 0);
  private final BlockCodec codec = new BlockCodec(layout.schema());
  private final BlockCompressor compressor = new BlockCompressor(codec, 2);
  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({"01,0.2", "0123456789,0.55", "0123456789abcdef,0.55", "0123456789abcdef-,0.68"})
  void textOfFewLettersTakesFewerBits(String letters, double ratio) {
    assertTrue(ratioOf(() -> text(letters, 70 + random.nextInt(9))) < ratio);
  }

  @Test
  void proseIsCompressedAndNoiseIsNot() {
    List<String> words =
        List.of("The quick ", "brown Fox ", "jumps, ", "over A ", "lazy dog? ", "Why Not! ");
    assertTrue(
        ratioOf(() -> random.ints(12, 0, 6).mapToObj(words::get).collect(Collectors.joining()))
            < 0.5);
    String printable =
        IntStream.range(32, 127).mapToObj(Character::toString).collect(Collectors.joining());
    assertTrue(ratioOf(() -> text(printable, 80)) > 0.95);
  }

  @Test
  void aLetterThatComesLateIsNotLost() {
    ratioOf(() -> text("0123", 64));
    assertTrue(ratioOf(() -> text(random.nextInt(900) == 0 ? "4xyz" : "0123", 64)) < 0.8);
  }

  @ParameterizedTest
  @ValueSource(ints = {40, 500})
  void aBlockThatIsLargerThanSparksRowsIsCompressedWhole(int blockRows) {
    // An eighth of each value repeats, which is too little for a column to be compressed.
    String printable =
        IntStream.range(32, 127).mapToObj(Character::toString).collect(Collectors.joining());
    Supplier<String> values = () -> text(printable, 350) + " ".repeat(50);
    assertTrue(ratioOf(values, blockRows, 0) < 0.95);
  }

  private String text(String letters, int length) {
    return random
        .ints(length, 0, letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining());
  }

  private double ratioOf(Supplier<String> values) {
    return ratioOf(values, 500, Long.MAX_VALUE);
  }

  /** Also checks that every block comes back as it was. */
  private double ratioOf(Supplier<String> values, int blockRows, long stockBytes) {
    long[] bytes = new long[2];
    BlockCodec.BlockConsumer roundTrip =
        (block, length) -> {
          FrameBody body = compressor.compress(block, length, stockBytes);
          bytes[0] += length;
          bytes[1] += body == null ? length : body.length();
          if (body != null) {
            byte[] stored = new byte[3 + body.length() + BlockCodec.SLACK_BYTES];
            body.writer().access(stored, 3);
            Frame frame = new Frame(new BlockTag(0, 0, 0), true, true, stored, 3, body.length());
            TaggedBlock read = new FrameBlocks().first(frame);
            assertArrayEquals(
                Arrays.copyOf(block, length), Arrays.copyOf(read.array(), read.length()));
          }
        };
    try (RootAllocator allocator = new RootAllocator();
        var loader =
            new BatchLoader(
                layout, 0, allocator, batch -> codec.encode(batch, blockRows, roundTrip))) {
      for (long id = 0; id < 10_000; id++) {
        loader.addRow(
            new GenericInternalRow(new Object[] {id, UTF8String.fromString(values.get())}));
      }
      loader.flush();
    }
    return (double) bytes[1] / bytes[0];
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 128 << 10, (128 << 10) + 1, 1_000_000})
  void lz4RestoresAnyNumberOfPiecesEvenOfNoise(int length) {
    byte[] plain = new byte[length + 3];
    random.nextBytes(plain);
    byte[] stored = new byte[DirectLz4.maxLength(length)];
    DirectLz4.compress(plain, 3, length, stored, 0);
    byte[] restored = Arrays.copyOf(Arrays.copyOf(plain, 3), plain.length);
    DirectLz4.decompress(stored, 0, restored, 3, length);
    assertArrayEquals(plain, restored);
  }

  /** A collection that meets a locked array is put off, and later has the GCLocker as its cause. */
  @Test
  @Timeout(60)
  void compressingNeverHoldsUpTheGarbageCollector() throws Exception {
    List<byte[]> blocks = new ArrayList<>();
    try (RootAllocator allocator = new RootAllocator();
        var loader =
            new BatchLoader(
                layout,
                0,
                allocator,
                batch ->
                    codec.encode(
                        batch,
                        500,
                        (block, length) ->
                            blocks.add(Arrays.copyOf(block, length + BlockCodec.SLACK_BYTES))))) {
      String prose = text("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 500);
      String words =
          random
              .ints(200_000, 0, 490)
              .mapToObj(at -> prose.substring(at, at + 10))
              .collect(Collectors.joining());
      loader.addRow(new GenericInternalRow(new Object[] {0L, UTF8String.fromString(words)}));
      loader.flush();
    }
    byte[] block = blocks.get(0);
    int length = block.length - BlockCodec.SLACK_BYTES;
    assertTrue(compressor.compress(block, length, Long.MAX_VALUE).length() < length * 0.8);
    BlockingQueue<String> causes = new LinkedBlockingQueue<>();
    NotificationListener listener =
        (note, unused) ->
            causes.add(
                GarbageCollectionNotificationInfo.from((CompositeData) note.getUserData())
                    .getGcCause());
    List<NotificationEmitter> collectors =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .map(NotificationEmitter.class::cast)
            .toList();
    collectors.forEach(collector -> collector.addNotificationListener(listener, null, null));
    AtomicBoolean isDone = new AtomicBoolean();
    Thread compressing =
        new Thread(
            () -> {
              while (!isDone.get()) {
                compressor.compress(block, length, Long.MAX_VALUE);
              }
            });
    compressing.start();
    try {
      for (int i = 0; i < 8; i++) {
        Thread.sleep(10);
        System.gc();
        assertNotEquals("GCLocker Initiated GC", causes.take());
      }
    } finally {
      isDone.set(true);
      compressing.join();
      for (NotificationEmitter collector : collectors) {
        collector.removeNotificationListener(listener);
      }
    }
  }
}
