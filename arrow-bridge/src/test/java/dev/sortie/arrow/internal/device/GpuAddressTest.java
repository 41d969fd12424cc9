package dev.sortie.arrow.internal.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.ArrowSorter;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of four GPUs an address names. Each case needs its own environment, and so a process. */
@OnFakeDriver
class GpuAddressTest {
  private final FakeDriver driver = FakeDriver.ofThisProcess();
  @TempDir Path programs;

  /** Prints the name of the GPU at an address, or why there is none. */
  static final class Executor {
    public static void main(String[] addresses) {
      try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {})) {
        System.out.print(engine.gpuStatus(List.of(addresses), 0).text());
      }
    }
  }

  /** Opens the GPU of an ordinal, as a user of the library does. */
  static final class LibraryUser {
    public static void main(String[] ordinal) {
      ArrowSorter.gpu(Integer.parseInt(ordinal[0])).close();
    }
  }

  @ParameterizedTest
  @CsvSource({"0, , 3", "1, 'GPU-02,GPU-00', 0"})
  void theLibraryOpensTheGpuOfCudasOrdinal(String ordinal, String visible, int placeOnBus)
      throws IOException {
    run(LibraryUser.class, ordinal, true, visible, null);
    assertEquals(1 << placeOnBus, driver.get(Word.OPENED_GPUS));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # address | nvidia-smi | CUDA_VISIBLE_DEVICES | CUDA_DEVICE_ORDER | placeOnBus
          1         | true       |                      |                   | 1
          ' 1'      | false      |                      |                   | 1
          3         | true       | 0,1                  |                   | 3
          2         | true       | GPU-03,GPU-02        |                   | 2
          0         | false      | 3,0                  | PCI_BUS_ID        | 0
          GPU-02a1  | false      |                      |                   | 2
          MIG-01    | false      | MIG-01               |                   | 1
          """)
  void opensTheGpuThatNvidiaSmiMeans(
      String address, boolean hasNvidiaSmi, String visible, String order, int placeOnBus)
      throws IOException {
    String said = open(address, hasNvidiaSmi, visible, order);
    assertEquals(1 << placeOnBus, driver.get(Word.OPENED_GPUS), said);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0     | true  | GPU-02
          0     | false | GPU-02
          4     | true  |
          GPU-0 | false |
          """)
  void opensNoOtherGpuInPlaceOfOneThatItCannotFind(
      String address, boolean hasNvidiaSmi, String visible) throws IOException {
    String said = open(address, hasNvidiaSmi, visible, null);
    assertEquals(0, driver.get(Word.OPENED_GPUS), said);
    assertTrue(said.startsWith("the gpu resource's address '" + address + "' does not"), said);
  }

  private String open(String address, boolean hasNvidiaSmi, String visible, String order)
      throws IOException {
    return run(Executor.class, address, hasNvidiaSmi, visible, order);
  }

  private String run(
      Class<?> main, String address, boolean hasNvidiaSmi, String visible, String order)
      throws IOException {
    driver.set(Word.GPUS, 4);
    driver.set(Word.FASTEST_LAST, 1);
    if (hasNvidiaSmi) {
      StringBuilder script = new StringBuilder("#!/bin/sh\n");
      for (int placeOnBus = 0; placeOnBus < 4; placeOnBus++) {
        script.append("echo '%d, %s'\n".formatted(placeOnBus, FakeDriver.uuid(placeOnBus)));
      }
      Path nvidiaSmi = Files.writeString(programs.resolve("nvidia-smi"), script);
      assertTrue(nvidiaSmi.toFile().setExecutable(true));
    }
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                address)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().put("PATH", programs.toString());
    builder.environment().compute("CUDA_VISIBLE_DEVICES", (name, old) -> visible);
    builder.environment().compute("CUDA_DEVICE_ORDER", (name, old) -> order);
    Process process = builder.start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.onExit().join().exitValue());
    return said;
  }
}
