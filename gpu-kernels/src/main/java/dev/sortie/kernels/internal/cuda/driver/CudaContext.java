package dev.sortie.kernels.internal.cuda.driver;

import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.check;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.checkRelease;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.require;
import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.unavailable;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRelease;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuFuncSetAttribute;
import static jcuda.driver.JCudaDriver.cuMemGetInfo;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleUnload;

import dev.sortie.kernels.internal.CountedMemory;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import java.nio.charset.StandardCharsets;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.JITOptions;

/** One GPU's primary context, with the kernels loaded. */
public final class CudaContext implements AutoCloseable {
  private static final int OLDEST_CAPABILITY = 75;

  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final CUmodule module = new CUmodule();
  private final Map<Kernel, Function> functions = new EnumMap<>(Kernel.class);
  private final String description;
  private final int multiprocessors;

  /** After a load that failed, JCuda leaves a stray handle in the module. */
  private boolean loaded;

  /**
   * A kernel, with the Shape that types.cuh defines.
   *
   * @param tile the rows that a block takes at a time
   */
  public record Function(
      CUfunction handle, int threads, int tile, int sharedBytes, int argumentBytes) {}

  public CudaContext(int ordinal) {
    int visible = CudaDriver.start();
    if (ordinal < 0 || ordinal >= visible) {
      throw unavailable(
          GpuObstacle.OTHER, "there is no GPU " + ordinal + " among the " + visible + " visible");
    }
    require(cuDeviceGet(device, ordinal), "GPU " + ordinal + " did not answer");
    byte[] name = new byte[256];
    require(cuDeviceGetName(name, name.length, device), "GPU " + ordinal + " did not answer");
    description =
        "GPU %d (%s)"
            .formatted(ordinal, new String(name, StandardCharsets.UTF_8).split("\0", 2)[0]);
    multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    int major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (10 * major + minor < OLDEST_CAPABILITY) {
      throw unavailable(
          GpuObstacle.OLD_GPU,
          "%s is not supported: its compute capability is %d.%d, and 7.5 is needed"
              .formatted(description, major, minor));
    }
    int status = cuDevicePrimaryCtxRetain(context, device);
    if (status == CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE
        || status == CUresult.CUDA_ERROR_INVALID_DEVICE) {
      throw new DeviceException(
          DeviceException.FaultKind.BUSY,
          GpuObstacle.HELD_EXCLUSIVELY,
          "%s is held exclusively by another process (%s)"
              .formatted(description, CUresult.stringFor(status)));
    }
    requireToStart(status, GpuObstacle.OTHER, "did not start");
    try {
      loadKernels();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private int attribute(int attribute) {
    int[] value = new int[1];
    require(cuDeviceGetAttribute(value, attribute, device), description + " did not answer");
    return value[0];
  }

  private void loadKernels() {
    requireToLoad(cuCtxSetCurrent(context));
    int status = loadModule(CudaDriver.built("kernels.fatbin"));
    if (status == CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
      throw CudaDriver.tooOld(
          "needs %s to compile this jar's PTX, since the jar has no machine code for %s"
              .formatted(CudaDriver.builtText("ptx-version"), description));
    }
    requireToStart(status, GpuObstacle.KERNELS_NOT_LOADED, "could not load this jar's kernels");
    for (Kernel kernel : Kernel.values()) {
      CUfunction handle = new CUfunction();
      CUdeviceptr global = new CUdeviceptr();
      int[] shape = new int[4];
      requireToLoad(cuModuleGetFunction(handle, module, kernel.symbol()));
      requireToLoad(cuModuleGetGlobal(global, new long[1], module, kernel.symbol() + "_shape"));
      requireToLoad(cuMemcpyDtoH(Pointer.to(shape), global, 4L * shape.length));
      requireToLoad(
          cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shape[2]));
      functions.put(kernel, new Function(handle, shape[0], shape[1], shape[2], shape[3]));
    }
  }

  /** From native memory: an array would stall the garbage collector while PTX is compiled. */
  private int loadModule(byte[] fatbin) {
    try (CountedMemory image = new CountedMemory(fatbin.length)) {
      Memory.copy(fatbin, 0, image.address, fatbin.length);
      int status = cuModuleLoadDataJIT(module, CudaDriver.onHost(image.address), new JITOptions());
      loaded = status == CUresult.CUDA_SUCCESS;
      return status;
    }
  }

  private void requireToLoad(int status) {
    require(
        status, GpuObstacle.KERNELS_NOT_LOADED, description + " could not load this jar's kernels");
  }

  private void requireToStart(int status, GpuObstacle obstacle, String failure) {
    boolean full = status == CUresult.CUDA_ERROR_OUT_OF_MEMORY;
    require(
        status,
        obstacle,
        description + " " + (full ? "has too little free memory to start" : failure));
  }

  public String description() {
    return description;
  }

  int multiprocessors() {
    return multiprocessors;
  }

  public Function function(Kernel kernel) {
    return Objects.requireNonNull(functions.get(kernel));
  }

  /** Directs this thread's calls to the GPU. */
  public void enter() {
    check(cuCtxSetCurrent(context), "Selecting the GPU");
  }

  /** The same, on the way to giving something back. */
  public void enterToRelease() {
    checkRelease(cuCtxSetCurrent(context), "Selecting the GPU");
  }

  public long freeBytes() {
    long[] free = new long[1];
    require(cuMemGetInfo(free, new long[1]), description + " did not report its memory");
    return free[0];
  }

  @Override
  public void close() {
    enterToRelease();
    if (loaded) {
      checkRelease(cuModuleUnload(module), "Unloading the kernels");
    }
    checkRelease(cuDevicePrimaryCtxRelease(device), "Releasing the GPU");
  }
}
