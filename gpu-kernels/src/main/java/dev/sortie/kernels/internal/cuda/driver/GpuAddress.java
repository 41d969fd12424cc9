package dev.sortie.kernels.internal.cuda.driver;

import static dev.sortie.kernels.internal.cuda.driver.CudaDriver.require;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetUuid;

import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import dev.sortie.kernels.internal.diagnosis.NvidiaSmi;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import jcuda.driver.CUdevice;
import jcuda.driver.CUuuid;

/**
 * Finds the GPU that a cluster manager means by an address, which is nvidia-smi's index or a UUID.
 *
 * <p>An index is not CUDA's ordinal. nvidia-smi numbers all GPUs by their place on the bus. CUDA
 * numbers only those in CUDA_VISIBLE_DEVICES, and by default puts the fastest first.
 */
public final class GpuAddress {
  private static final int NONE = -1;

  private static final String ORDINAL_PREFIX = "cuda:";

  private GpuAddress() {}

  /** An address for the GPU that CUDA gives this ordinal. */
  public static String ofOrdinal(int ordinal) {
    return ORDINAL_PREFIX + ordinal;
  }

  /**
   * CUDA's ordinal of the GPU. It opens none.
   *
   * @throws dev.sortie.kernels.internal.DeviceException if this process does not see such a GPU
   */
  public static int ordinalOf(String address) {
    if (address.matches(ORDINAL_PREFIX + "-?\\d+")) {
      return Integer.parseInt(address.substring(ORDINAL_PREFIX.length()));
    }
    int visible = CudaDriver.start();
    int ordinal = find(address.strip(), visible);
    if (ordinal < 0 || ordinal >= visible) {
      throw CudaDriver.unavailable(
          GpuObstacle.OTHER,
          "the gpu resource's address '%s' does not name one of the %d GPUs that CUDA sees%s"
              .formatted(
                  address,
                  visible,
                  listedDevices().isEmpty() ? "" : " in CUDA_VISIBLE_DEVICES " + listedDevices()));
    }
    return ordinal;
  }

  private static int find(String address, int visible) {
    if (address.startsWith("GPU-")) {
      return byUuid(address, visible);
    }
    if (address.matches("\\d{1,9}")) {
      Map<String, String> uuids = NvidiaSmi.uuidsByIndex();
      if (!uuids.isEmpty()) {
        String uuid = uuids.get(address);
        return uuid == null ? NONE : byUuid(uuid, visible);
      }
      if (listedDevices().isEmpty()) {
        return byPlaceOnBus(Integer.parseInt(address), visible);
      }
    }
    // This also finds a MIG instance, for which JCuda can only ask the UUID of the whole GPU.
    return listedDevices().indexOf(address);
  }

  private static List<String> listedDevices() {
    String listed = System.getenv("CUDA_VISIBLE_DEVICES");
    return listed == null
        ? List.of()
        : Arrays.stream(listed.split(",", -1)).map(String::strip).toList();
  }

  /** As in CUDA_VISIBLE_DEVICES, the start of a UUID will do if it fits only one GPU. */
  private static int byUuid(String start, int visible) {
    String wanted = start.toLowerCase(Locale.ROOT);
    int[] found = IntStream.range(0, visible).filter(i -> uuid(i).startsWith(wanted)).toArray();
    boolean oneGpu = Arrays.stream(found).mapToObj(GpuAddress::uuid).distinct().count() == 1;
    return oneGpu ? found[0] : NONE;
  }

  private static int byPlaceOnBus(int place, int visible) {
    return IntStream.range(0, visible)
        .boxed()
        .sorted(Comparator.comparing(GpuAddress::busId))
        .skip(place)
        .findFirst()
        .orElse(NONE);
  }

  private static String uuid(int ordinal) {
    CUuuid uuid = new CUuuid();
    require(cuDeviceGetUuid(uuid, device(ordinal)), "GPU " + ordinal + " did not answer");
    ByteBuffer bytes = ByteBuffer.wrap(uuid.bytes);
    return "gpu-" + new UUID(bytes.getLong(), bytes.getLong());
  }

  /** Hexadecimal fields of fixed width, so the text sorts as the bus does. */
  private static String busId(int ordinal) {
    String[] id = new String[1];
    require(cuDeviceGetPCIBusId(id, 32, device(ordinal)), "GPU " + ordinal + " did not answer");
    return id[0];
  }

  private static CUdevice device(int ordinal) {
    CUdevice device = new CUdevice();
    require(cuDeviceGet(device, ordinal), "GPU " + ordinal + " did not answer");
    return device;
  }
}
