package dev.sortie.internal.transport;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One reducer's frames, as a shuffle manager delivers them. */
public interface FrameSource {
  /** Gives each frame once, valid until the next is asked for, and null after the last. */
  @Nullable Frame nextFrame();

  void countRows(long rows);

  /** By map task, how many of the reducer's partitions it has rows for, as far as that is known. */
  Map<Integer, Integer> promisedPartitions();

  /** Whether the reducer gets all of a map task's frames for a partition, if it gets any. */
  boolean hasWholeOutputs();

  /** What to throw for a map task's damaged output. */
  RuntimeException failure(int mapIndex, IOException damage);
}
