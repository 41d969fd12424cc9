package dev.sortie.kernels.internal.cuda.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.cuda.driver.CudaDriver;
import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import dev.sortie.kernels.internal.table.Backend;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@OnFakeDriver
class FakeDriverStartTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private final FakeDriver driver = FakeDriver.ofThisProcess();
  @TempDir Path temporary;

  /** Prints the GPU's name, or why there is none. */
  static final class Opener {
    public static void main(String[] arguments) {
      try (Backend backend = CudaBackend.open(0, 0)) {
        System.out.print(backend.description());
      } catch (DeviceException e) {
        System.out.print(e.kind() + ": " + e.getMessage());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "GPUS, -1, NO_VISIBLE_GPU, no GPU is visible",
    "DRIVER_VERSION, 11080, OLD_DRIVER, the NVIDIA driver is too old: it supports CUDA 11.8",
    "CAPABILITY, 70, OLD_GPU, GPU 0 (fake) is not supported: its compute capability is 7.0",
    "HELD_EXCLUSIVELY, 1, HELD_EXCLUSIVELY, GPU 0 (fake) is held exclusively by another process",
    "POISONED, 1, KERNELS_NOT_LOADED, GPU 0 (fake) could not load this jar's kernels (CUDA_ERROR_ILLEGAL_ADDRESS)"
  })
  void saysWhyAGpuIsUnavailable(Word word, long value, GpuObstacle obstacle, String reason) {
    driver.set(word, value);
    DeviceException e = assertThrows(DeviceException.class, () -> CudaBackend.open(0, 0));
    assertEquals(
        word == Word.HELD_EXCLUSIVELY
            ? DeviceException.FaultKind.BUSY
            : DeviceException.FaultKind.UNAVAILABLE,
        e.kind());
    assertEquals(obstacle, e.obstacle());
    assertTrue(e.getMessage().startsWith(reason), e.getMessage());
    driver.assertNothingLeaked();
  }

  /** For CUDA 12 that is driver 525, which cannot compile a later minor version's PTX. */
  @Test
  void startsOnTheFirstDriverOfItsToolkitsMajorVersion() {
    int first = 1000 * Integer.parseInt(CudaDriver.builtText("toolkit-version"));
    String built = CudaDriver.builtText("architectures").split(" ", 2)[0];
    driver.set(Word.CAPABILITY, Integer.parseInt(built.substring("sm_".length())));
    driver.set(Word.REFUSES_PTX, 1);
    driver.set(Word.DRIVER_VERSION, first);
    assertDoesNotThrow(() -> CudaBackend.open(0, 0).close());

    driver.set(Word.DRIVER_VERSION, first - 1);
    assertEquals(
        GpuObstacle.OLD_DRIVER,
        assertThrows(DeviceException.class, () -> CudaBackend.open(0, 0)).obstacle());
  }

  @Test
  void saysThatTheDriverIsTooOldForThePtx() {
    driver.set(Word.CAPABILITY, 190);
    driver.set(Word.REFUSES_PTX, 1);
    String said = assertThrows(DeviceException.class, () -> CudaBackend.open(0, 0)).getMessage();
    assertEquals(
        "the NVIDIA driver is too old: it supports CUDA 99.0, and needs "
            + CudaDriver.builtText("ptx-version")
            + " to compile this jar's PTX, since the jar has no machine code for GPU 0 (fake)",
        said);
    driver.assertNothingLeaked();
  }

  @ParameterizedTest
  @ValueSource(ints = {75, 80, 86, 89, 90, 100, 103, 120, 121})
  void hasMachineCodeFor(int capability) {
    assumeTrue(
        CudaDriver.builtText("architectures").contains("compute_"),
        "This build is for one architecture");
    assumeTrue(
        capability < 100 || Double.parseDouble(CudaDriver.builtText("ptx-version")) >= 12.8,
        "This nvcc does not know Blackwell");
    driver.set(Word.CAPABILITY, capability);
    driver.set(Word.REFUSES_PTX, 1);
    assertDoesNotThrow(() -> CudaBackend.open(0, 0).close());
  }

  /** The driver may take minutes to compile PTX. */
  @Test
  void garbageIsCollectedWhileTheKernelsLoad() {
    driver.set(Word.STALL_LOAD, 1);
    var opening = CompletableFuture.runAsync(() -> CudaBackend.open(0, 0).close());
    try {
      while (driver.get(Word.STALL_LOAD) != 2 && !opening.isDone()) {
        LockSupport.parkNanos(1_000_000);
      }
      WeakReference<Object> garbage = new WeakReference<>(new Object());
      System.gc();
      assertNull(garbage.get());
    } finally {
      driver.set(Word.STALL_LOAD, 0);
      opening.join();
    }
  }

  @Test
  void opensAnyOfSeveralGpus() {
    driver.set(Word.GPUS, 3);
    assertEquals(3, CudaBackend.deviceCount());
    try (Backend backend = CudaBackend.open(2, 0)) {
      assertEquals("GPU 2 (fake)", backend.description());
    }
    assertEquals(
        "there is no GPU 3 among the 3 visible",
        assertThrows(DeviceException.class, () -> CudaBackend.open(3, 0)).getMessage());
  }

  @Test
  void saysThatThereIsNoDriver() throws IOException {
    ProcessBuilder bare = opener();
    bare.environment().remove("LD_LIBRARY_PATH");
    String said = outputOf(bare.start());
    assumeFalse(new File("/proc/driver/nvidia").exists(), "This machine has a driver");
    assertEquals("UNAVAILABLE: no NVIDIA driver is installed (libcuda.so.1 was not found)", said);
  }

  @Test
  void saysThatThePlatformIsUnsupported() throws IOException {
    assertEquals(
        "UNAVAILABLE: the GPU back end needs Linux on amd64, but this is Linux on aarch64",
        outputOf(opener("-Dos.arch=aarch64").start()));
  }

  @Test
  void saysThatJcudaCannotBeUnpacked() throws IOException {
    temporary = temporary.resolve("absent");
    String said = outputOf(opener().start());
    assertTrue(
        said.matches("UNAVAILABLE: JCuda's native library could not be loaded: .*absent.*"), said);
  }

  @Test
  void startsInSeveralProcessesAtOnceAndLeavesNoFile() throws IOException {
    List<Process> processes = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      processes.add(opener().start());
    }
    for (Process process : processes) {
      assertEquals("GPU 0 (fake)", outputOf(process));
    }
    assertEquals(List.of(), List.of(temporary.toFile().list()));
  }

  @Test
  void startsInASecondClassLoader() throws Exception {
    assertEquals(1, CudaBackend.deviceCount());
    try (URLClassLoader loader = new URLClassLoader(classPath(), null)) {
      assertEquals(1, deviceCountIn(loader));
    }
  }

  @Test
  void saysThatTheJarHasNoKernels() throws Exception {
    try (URLClassLoader loader =
        new URLClassLoader(classPath(), null) {
          @Override
          public URL findResource(String name) {
            return null;
          }
        }) {
      assertEquals(
          "this jar was built without nvcc (CPU-only)",
          assertThrows(InvocationTargetException.class, () -> deviceCountIn(loader))
              .getCause()
              .getMessage());
    }
  }

  private static URL[] classPath() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
      urls.add(new File(entry).toURI().toURL());
    }
    return urls.toArray(URL[]::new);
  }

  private static Object deviceCountIn(ClassLoader loader) throws ReflectiveOperationException {
    return loader.loadClass(CudaBackend.class.getName()).getMethod("deviceCount").invoke(null);
  }

  private ProcessBuilder opener(String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(options));
    command.addAll(
        List.of("-Djava.io.tmpdir=" + temporary, "-cp", CLASS_PATH, Opener.class.getName()));
    return new ProcessBuilder(command);
  }

  private static String outputOf(Process process) throws IOException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.onExit().join().exitValue());
    return output;
  }
}
