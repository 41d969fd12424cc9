package dev.sortie.arrow.internal.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;

/** What a {@link BlockStore} needs from the task that it works for. */
public interface TaskServices {

  ExecutionMemory heap();

  /** Empty unless the task has such a pool. */
  default Optional<ExecutionMemory> offHeap() {
    return Optional.empty();
  }

  /** Names a new file on local disk. */
  Path newSpillFile();

  /** Empty if spills are not to be compressed. */
  default Optional<SpillCodec> newSpillCodec() {
    return Optional.empty();
  }

  default OutputStream encrypt(OutputStream stored) throws IOException {
    return stored;
  }

  default InputStream decrypt(InputStream stored) throws IOException {
    return stored;
  }

  /** Throws if the task should stop. */
  void checkCancelled();
}
