package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;

/** A way to sort one job, in passes that move its rows between two pairs of buffers. */
interface SortMethod {
  int passes();

  /**
   * Leaves the sorted rows where the last pass puts them, and overwrites the other buffers.
   *
   * @param keepsKeys whether the keys must end in order too, and not the values alone
   */
  void run(Route route, boolean keepsKeys);

  /** The rows move to {@code first}, to {@code second}, which may be the input, and back. */
  record Route(DevicePairs in, DevicePairs first, DevicePairs second) {
    /** Copies the rows first if the passes could not end at the output otherwise. */
    static Route into(
        DeviceWork work, SortRequest job, int passes, DevicePairs out, DevicePairs spare) {
      DevicePairs in = job.input();
      if (passes == 0) {
        job.copy(work, in, out);
      }
      if (passes % 2 == 0) {
        return new Route(in, spare, out);
      }
      if (in.keys() != out.keys() && (in.values() == 0 || in.values() != out.values())) {
        return new Route(in, out, spare);
      }
      job.copy(work, in, spare);
      return new Route(spare, out, spare);
    }

    DevicePairs after(int passes) {
      return passes == 0 ? in : passes % 2 == 1 ? first : second;
    }
  }
}
