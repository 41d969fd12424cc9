package dev.sortie.compatibility.parquet;

import dev.sortie.compatibility.plans.hooks.ForklessFileSystem;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system, which lets a test act when a task works on a Parquet file. */
public final class WatchedFileSystem extends ForklessFileSystem {
  /**
   * Hears of each step, before it is taken unless it closes a file, on the thread that takes it.
   */
  public interface Watcher {
    Watcher NONE = new Watcher() {};

    default void creating() {}

    default void writing(int bytes) throws IOException {}

    default void closing() throws IOException {}

    default void renaming() throws IOException {}
  }

  public static volatile Watcher watcher = Watcher.NONE;
  public static final Set<Path> OPEN_FILES = ConcurrentHashMap.newKeySet();

  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    OutputStream file = super.createOutputStreamWithMode(path, append, permission);
    if (!path.getName().endsWith(".parquet")) {
      return file;
    }
    watcher.creating();
    OPEN_FILES.add(path);
    return new FilterOutputStream(file) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        watcher.writing(length);
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        OPEN_FILES.remove(path);
        super.close();
        watcher.closing();
      }
    };
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    watcher.renaming();
    return super.rename(from, to);
  }
}
