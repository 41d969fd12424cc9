package dev.sortie.kernels.internal.cuda;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Controls the fake driver, in this or another process, through the file that its environment
 * variable SORTIE_FAKE_DRIVER names.
 */
@SuppressWarnings("EnumOrdinal") // The order of the words is the layout of the file.
public final class FakeDriver {
  private final LongBuffer words;

  /** In the order of controls.h. Each is 0 by default. */
  public enum Word {
    /** The visible GPUs: 0 for one, and -1 for none. */
    GPUS,
    /** Such as 11080. */
    DRIVER_VERSION,
    /** Such as 70. */
    CAPABILITY,
    /** Of the GPU. It may change at any time, as if another process took some. */
    MEMORY_BYTES,
    /** A bit for each GPU, by its place on the bus. */
    HELD_EXCLUSIVELY,
    /** While this is set, calls fail with CUDA_ERROR_ILLEGAL_ADDRESS. */
    POISONED,
    /** Fails the nth allocation or pinning from now on. It counts down to 0, as the next do. */
    FAIL_ALLOCATION,
    FAIL_COPY,
    FAIL_LAUNCH,
    /** The nth launch succeeds, and poisons the context when it runs. */
    POISON_AT_LAUNCH,
    ALLOCATIONS,
    COPIES,
    LAUNCHES,
    /** Allocated and not yet freed, as the next are. */
    DEVICE_BYTES,
    PINNED_BYTES,
    /** Contexts, modules, streams and events. */
    HANDLES,
    /** Makes CUDA's default order of the GPUs the reverse of their order on the bus. */
    FASTEST_LAST,
    /** A bit for each GPU that was ever opened, by its place on the bus. */
    OPENED_GPUS,
    /** Only machine code for the GPU loads, as under a driver that is older than the toolkit. */
    REFUSES_PTX,
    /** At 1, the next load of the kernels sets this to 2, and waits until it is 0. */
    STALL_LOAD,
    /** The kernels claim larger arguments than Java gives them, which is no error of CUDA's. */
    MISMATCHED_KERNELS
  }

  public FakeDriver(Path file) {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      words =
          channel
              .map(FileChannel.MapMode.READ_WRITE, 0, (long) Long.BYTES * Word.values().length)
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** This JVM's fake driver, with every word 0. Skips the test if the build has no kernels. */
  public static FakeDriver ofThisProcess() {
    assumeTrue(
        FakeDriver.class.getResource("kernels.fatbin") != null,
        "This build has no kernels (no nvcc)");
    String file = System.getenv("SORTIE_FAKE_DRIVER");
    assumeTrue(file != null, "This JVM does not have the fake driver");
    FakeDriver driver = new FakeDriver(Path.of(file));
    Arrays.stream(Word.values()).forEach(word -> driver.set(word, 0));
    return driver;
  }

  /** The UUID that nvidia-smi would give the GPU at this place on the bus. */
  public static String uuid(int placeOnBus) {
    return "GPU-%02xa1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf".formatted(placeOnBus);
  }

  public long get(Word word) {
    return words.get(word.ordinal());
  }

  public void set(Word word, long value) {
    words.put(word.ordinal(), value);
  }

  /** Holds once every back end is closed. */
  public void assertNothingLeaked() {
    for (Word word : List.of(Word.DEVICE_BYTES, Word.PINNED_BYTES, Word.HANDLES)) {
      assertEquals(0, get(word), word + " not given back");
    }
  }
}
