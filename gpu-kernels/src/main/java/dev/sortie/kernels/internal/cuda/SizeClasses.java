package dev.sortie.kernels.internal.cuda;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Segments grouped by size, as segments.cuh defines.
 *
 * @param classes the segments of each class, the long ones last
 * @param longRows the rows of the long segments
 */
record SizeClasses(List<Segments> classes, int longRows) {
  static final int LONG = 10;

  /** The segments of each class, the rows of the long ones, and a word for the kernel's own use. */
  static final int CENSUS_WORDS = LONG + 3;

  static int of(DeviceWork work, int rows) {
    int shortest = work.tile(Kernel.SORT_SHORT_4) >> (LONG - 1);
    return Math.min(LONG, DeviceWork.bitsOf(Math.max(0, rows - 1) / shortest));
  }

  static SizeClasses ofLength(DeviceWork work, int length, int count) {
    int[] census = new int[CENSUS_WORDS];
    census[of(work, length)] = count;
    census[LONG + 1] = census[LONG] * length;
    return group(work, Segments.ofLength(length, count), census);
  }

  /** Takes a list's worth of memory, unless all the segments are of one class. */
  static SizeClasses group(DeviceWork work, Segments segments, int[] census) {
    List<Segments> classes = new ArrayList<>();
    if (Arrays.stream(census, 0, LONG + 1).anyMatch(count -> count == segments.count())) {
      for (int size = 0; size <= LONG; size++) {
        classes.add(census[size] == 0 ? Segments.listed(0, 0) : segments);
      }
      return new SizeClasses(classes, census[LONG + 1]);
    }
    long list = work.take((long) Segments.RANGE_BYTES * segments.count());
    Slots cursors = new Slots();
    int listed = 0;
    for (int size = 0; size <= LONG; size++) {
      cursors.add(listed);
      classes.add(Segments.listed(list + (long) Segments.RANGE_BYTES * listed, census[size]));
      listed += census[size];
    }
    work.launchOver(
        Kernel.GROUP_SEGMENTS, segments.count(), segments.slots().add(work.put(cursors), list));
    return new SizeClasses(classes, census[LONG + 1]);
  }

  Segments longOnes() {
    return classes.get(LONG);
  }
}
