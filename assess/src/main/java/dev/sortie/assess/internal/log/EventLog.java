package dev.sortie.assess.internal.log;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.history.EventLogFileReader;
import scala.Option;

/** One application's log: a file, or a folder of rolling ones. Spark lists and opens them. */
public record EventLog(FileSystem storage, EventLogFileReader reader) {
  /** The logs at a path, which may be a pattern, or a folder of them at any depth. */
  public static List<EventLog> find(String location, Configuration hadoop, Consumer<String> warn) {
    List<EventLog> logs = new ArrayList<>();
    try {
      Path path = new Path(location);
      FileSystem storage = path.getFileSystem(hadoop);
      FileStatus[] matches =
          storage.exists(path)
              ? new FileStatus[] {storage.getFileStatus(path)}
              : storage.globStatus(path);
      if (matches == null || matches.length == 0) {
        warn.accept(Redaction.withoutLogins(location) + " does not exist");
        return logs;
      }
      collect(storage, matches, logs, warn);
      if (logs.isEmpty()) {
        warn.accept(Redaction.withoutLogins(location) + " holds no event log");
      }
    } catch (IOException | RuntimeException e) {
      warn.accept(unreadable(location, e));
    }
    return logs;
  }

  private static void collect(
      FileSystem storage, FileStatus[] entries, List<EventLog> logs, Consumer<String> warn) {
    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      try {
        Option<EventLogFileReader> reader = EventLogFileReader.apply(storage, entry);
        if (reader.isDefined()) {
          logs.add(new EventLog(storage, reader.get()));
        } else if (entry.isDirectory()) {
          collect(storage, storage.listStatus(entry.getPath()), logs, warn);
        }
      } catch (IOException e) {
        // In a shared folder, it may be another user's.
        warn.accept(unreadable(entry.getPath().toString(), e));
      }
    }
  }

  private static String unreadable(String location, Exception error) {
    return Redaction.withoutLogins(location + " cannot be read: " + LogReader.firstLine(error));
  }

  public String location() {
    Path path = reader.rootPath();
    return "file".equals(path.toUri().getScheme())
        ? path.toUri().getPath()
        : Redaction.withoutLogins(path.toString());
  }

  /** By reflection, since the type that it returns differs between Scalas. */
  List<Path> files() throws IOException {
    try {
      var listed =
          (scala.collection.Iterable<?>) MethodUtils.invokeMethod(reader, "listEventLogFiles");
      List<Path> files = new ArrayList<>();
      listed.foreach(file -> files.add(((FileStatus) file).getPath()));
      return files;
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }

  InputStream open(Path file) {
    return EventLogFileReader.openEventLog(file, storage);
  }
}
