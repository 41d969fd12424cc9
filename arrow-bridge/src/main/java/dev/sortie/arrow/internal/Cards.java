package dev.sortie.arrow.internal;

import dev.sortie.kernels.internal.Backend;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.CudaBackend;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens each GPU on its first use, and remembers which are of no use, and why. */
final class Cards implements AutoCloseable {
  private final long budget;
  private final Map<String, Backend> opened = new HashMap<>();
  private final Map<String, String> unusable = new HashMap<>();
  private @Nullable List<String> visible;
  private String reason = "";

  Cards(long budget) {
    this.budget = budget;
  }

  /** A GPU, or else why there is none. */
  record Pick(@Nullable Backend gpu, String reason) {}

  /**
   * Picks the first usable card, starting at the one whose turn it is.
   *
   * @param assigned the cards to choose from; if none, all that are visible
   */
  synchronized Pick pick(List<String> assigned, long turn) {
    List<String> candidates = assigned.isEmpty() ? visible() : assigned;
    for (int i = 0; i < candidates.size(); i++) {
      String address = candidates.get(Math.floorMod(turn + i, candidates.size()));
      if (!unusable.containsKey(address)) {
        try {
          return new Pick(opened.computeIfAbsent(address, this::open), "");
        } catch (DeviceException e) {
          unusable.put(address, String.valueOf(e.getMessage()));
        } catch (NumberFormatException e) {
          unusable.put(
              address, "the gpu resource's address '" + address + "' is not a CUDA device number");
        }
      }
      reason = unusable.getOrDefault(address, reason);
    }
    return new Pick(null, reason);
  }

  private Backend open(String address) {
    return CudaBackend.open(Integer.parseInt(address.strip()), budget);
  }

  private List<String> visible() {
    if (visible == null) {
      try {
        visible = IntStream.range(0, CudaBackend.deviceCount()).mapToObj(String::valueOf).toList();
      } catch (DeviceException e) {
        visible = List.of();
        reason = String.valueOf(e.getMessage());
      }
    }
    return visible;
  }

  /** The card stays open, since other tasks may be in a call on it. */
  synchronized void markBroken(Backend gpu, String cause) {
    opened.forEach(
        (address, backend) -> {
          if (backend == gpu) {
            unusable.putIfAbsent(address, "GPU " + address + " failed earlier: " + cause);
          }
        });
  }

  synchronized long bytesInUse() {
    return opened.values().stream().mapToLong(gpu -> gpu.deviceMemory().inUse()).sum();
  }

  @Override
  public synchronized void close() {
    opened.values().forEach(Backend::close);
    opened.clear();
  }
}
