package dev.sortie.assess.internal.log;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.history.EventLogFileReader;

/**
 * One application's log: a file, a folder of rolling ones, or Databricks' parts.
 *
 * @param location fit to be shown
 * @param parts in the order that they were written
 */
public record EventLog(String location, FileSystem storage, List<EventLogFileReader> parts) {
  private static final int SIGNATURE_BYTES = 32;
  private static final int BUFFER_BYTES = 1 << 16;

  /** By reflection, since the type that it returns differs between Scalas. */
  List<Path> files() throws IOException {
    List<Path> files = new ArrayList<>();
    try {
      for (EventLogFileReader part : parts) {
        var listed =
            (scala.collection.Iterable<?>) MethodUtils.invokeMethod(part, "listEventLogFiles");
        listed.foreach(file -> files.add(((FileStatus) file).getPath()));
      }
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
    return files;
  }

  /** Spark knows its own codecs by a file's extension. */
  InputStream open(Path file) throws IOException {
    return hasSignature(storage, file, GzipCompressorInputStream::matches)
        ? new BufferedInputStream(new GZIPInputStream(storage.open(file), BUFFER_BYTES))
        : EventLogFileReader.openEventLog(file, storage);
  }

  static boolean hasSignature(FileSystem storage, Path file, BiPredicate<byte[], Integer> format)
      throws IOException {
    try (InputStream in = storage.open(file)) {
      byte[] start = in.readNBytes(SIGNATURE_BYTES);
      return format.test(start, start.length);
    }
  }
}
