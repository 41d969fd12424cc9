package dev.sortie.kernels.internal.cuda.driver;

import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuInit;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.nio.charset.StandardCharsets;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;

/** Starts the CUDA driver, and turns its statuses and pointers into ours. */
public final class CudaDriver {
  private static final String BUILT = "/dev/sortie/kernels/internal/cuda/";

  private CudaDriver() {}

  /** Receives the address of an allocation. */
  public static final class Allocation extends CUdeviceptr {
    public long address() {
      return getNativePointer();
    }
  }

  /** JCuda would stall the garbage collector for the length of a call that is given an array. */
  private static final class HostPointer extends Pointer {
    HostPointer(long address) {
      super(address);
    }
  }

  /** Returns the number of visible GPUs, which is at least 1. */
  public static int start() {
    String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    if (!platform.equals("Linux on amd64")) {
      throw unavailable(
          GpuObstacle.UNSUPPORTED_PLATFORM,
          "the GPU back end needs Linux on amd64, but this is " + platform);
    }
    int toolkit = Integer.parseInt(builtText("toolkit-version"));
    NativeLibrary.require();
    if (version() / 1000 < toolkit) {
      throw tooOld("this jar needs " + toolkit + ".0");
    }
    int[] visible = new int[1];
    int status = cuInit(0);
    if (status != CUresult.CUDA_ERROR_NO_DEVICE) {
      require(status, "the NVIDIA driver did not start");
      require(cuDeviceGetCount(visible), "the NVIDIA driver did not count its GPUs");
    }
    if (visible[0] == 0) {
      throw unavailable(GpuObstacle.NO_VISIBLE_GPU, "no GPU is visible");
    }
    return visible[0];
  }

  /** The newest CUDA that the driver supports, such as 12080 for 12.8. */
  private static int version() {
    int[] version = new int[1];
    require(cuDriverGetVersion(version), "the NVIDIA driver did not answer");
    return version[0];
  }

  static DeviceException tooOld(String need) {
    int version = version();
    return unavailable(
        GpuObstacle.OLD_DRIVER,
        "the NVIDIA driver is too old: it supports CUDA %d.%d, and %s"
            .formatted(version / 1000, version % 1000 / 10, need));
  }

  public static String builtText(String name) {
    return new String(built(name), StandardCharsets.UTF_8).strip();
  }

  /** Reads a file that the build puts in the jar when it has nvcc. */
  static byte[] built(String name) {
    try (InputStream in = CudaDriver.class.getResourceAsStream(BUILT + name)) {
      if (in == null) {
        throw unavailable(
            GpuObstacle.JAR_WITHOUT_KERNELS, "this jar was built without nvcc (CPU-only)");
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void check(int status, String action) {
    if (status != CUresult.CUDA_SUCCESS) {
      throw failure(status, action);
    }
  }

  static DeviceException failure(int status, String action) {
    return new DeviceException(
        status == CUresult.CUDA_ERROR_OUT_OF_MEMORY
            ? DeviceException.FaultKind.OUT_OF_MEMORY
            : DeviceException.FaultKind.BROKEN,
        action + " failed with " + CUresult.stringFor(status));
  }

  /** Checks a call without which the GPU cannot be used at all. */
  static void require(int status, String reason) {
    require(status, GpuObstacle.OTHER, reason);
  }

  static void require(int status, GpuObstacle obstacle, String reason) {
    if (status != CUresult.CUDA_SUCCESS) {
      String message = reason + " (" + CUresult.stringFor(status) + ")";
      throw status == CUresult.CUDA_ERROR_OUT_OF_MEMORY
          ? new DeviceException(
              DeviceException.FaultKind.BUSY, GpuObstacle.TOO_LITTLE_MEMORY, message)
          : unavailable(obstacle, message);
    }
  }

  /**
   * Checks a call that gives something back. It does not throw, since the rest must still be given
   * back, and a poisoned context fails every call with an error that was reported before.
   */
  public static void checkRelease(int status, String action) {
    if (status != CUresult.CUDA_SUCCESS) {
      System.getLogger(CudaDriver.class.getName())
          .log(System.Logger.Level.DEBUG, action + " failed with " + CUresult.stringFor(status));
    }
  }

  static DeviceException unavailable(GpuObstacle obstacle, String reason) {
    return new DeviceException(DeviceException.FaultKind.UNAVAILABLE, obstacle, reason);
  }

  public static Pointer onHost(long address) {
    return new HostPointer(address);
  }

  public static CUdeviceptr onDevice(long address) {
    return new CUdeviceptr().withByteOffset(address);
  }

  /** JCuda has no public way to wrap the handle of a stream. */
  static CUstream stream(long handle) {
    try {
      Constructor<CUstream> wrapping = CUstream.class.getDeclaredConstructor(long.class);
      wrapping.setAccessible(true);
      return wrapping.newInstance(handle);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JCuda cannot wrap a stream", e);
    }
  }
}
