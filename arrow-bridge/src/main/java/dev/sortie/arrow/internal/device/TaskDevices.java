package dev.sortie.arrow.internal.device;

import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.kernels.internal.cpu.table.CpuBackend;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.Session;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The back ends that one task may use, and its sessions with them. */
public final class TaskDevices implements AutoCloseable {
  private static final Backend CPU = new CpuBackend();

  private final GpuRegistry gpus;
  private final List<String> assigned;
  private final long turn;
  private final Notices notices;
  private final int minGpuRows;
  private final Map<Backend, Session> sessions = new ConcurrentHashMap<>();

  /**
   * Opens nothing yet.
   *
   * @param assigned the GPUs that it may use; if none, any
   * @param turn spreads tasks over those
   */
  public TaskDevices(
      GpuRegistry gpus, List<String> assigned, long turn, Notices notices, int minGpuRows) {
    this.gpus = gpus;
    this.assigned = assigned;
    this.turn = turn;
    this.notices = notices;
    this.minGpuRows = minGpuRows;
  }

  GpuRegistry.GpuPick pick() {
    return gpus.pick(assigned, turn);
  }

  Backend cpu() {
    return CPU;
  }

  Session session(Backend backend) {
    return sessions.computeIfAbsent(backend, Backend::openSession);
  }

  void markBroken(Backend gpu, String cause) {
    gpus.markBroken(gpu, cause);
  }

  Notices notices() {
    return notices;
  }

  int minGpuRows() {
    return minGpuRows;
  }

  @Override
  public void close() {
    sessions.values().forEach(Session::close);
  }
}
