package dev.sortie.assess.internal.log;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.deploy.history.EventLogFileReader;
import org.apache.spark.util.ShutdownHookManager;
import scala.Option;

/** Finds event logs in folders and zip archives, and hands each on once. */
public final class LogFinder {
  /** Databricks writes {@code eventlog}, and moves it to {@code eventlog-DATE.gz} now and then. */
  private static final Pattern DATABRICKS_PART =
      Pattern.compile("eventlog(-\\d{4}-\\d\\d-\\d\\d--[\\d-]+)?(\\.gz)?");

  private static final Comparator<EventLogFileReader> OLDEST_FIRST =
      Comparator.comparing(
          part -> part.rootPath().getName().replaceFirst("^eventlog(\\.gz)?$", "latest"));

  /** An archive may hold archives, as when several downloads are sent as one. */
  private static final int MOST_NESTED_ARCHIVES = 2;

  private final Configuration hadoop = SparkHadoopUtil.get().newConfiguration(new SparkConf());
  private final Set<String> seen = new HashSet<>();
  private final Consumer<EventLog> sink;
  private final Consumer<String> warn;
  private int found;

  /** Where files lie, what to call them, and how many archives they are in. */
  private record LogSource(FileSystem storage, Function<Path, String> names, int archives) {}

  /** The sink must read a log at once, since one from an archive is then deleted. */
  public LogFinder(Consumer<EventLog> sink, Consumer<String> warn) {
    this.sink = sink;
    this.warn = warn;
  }

  /** The location may be a pattern, or a folder of logs at any depth. */
  public void search(String location) {
    try {
      Path path = new Path(location);
      FileSystem storage = path.getFileSystem(hadoop);
      FileStatus[] matches =
          storage.exists(path)
              ? new FileStatus[] {storage.getFileStatus(path)}
              : storage.globStatus(path);
      if (matches == null || matches.length == 0) {
        warn.accept(Redaction.withoutLogins(location) + " does not exist");
        return;
      }
      int before = found;
      collect(new LogSource(storage, LogFinder::shown, 0), matches);
      if (found == before) {
        warn.accept(Redaction.withoutLogins(location) + " holds no event log");
      }
    } catch (IOException | RuntimeException e) {
      warnOf(location, e);
    }
  }

  private void collect(LogSource source, FileStatus[] entries) {

    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      Path path = entry.getPath();
      try {
        Option<EventLogFileReader> reader = EventLogFileReader.apply(source.storage(), entry);
        if (reader.isEmpty()) {
          if (entry.isDirectory()) {
            collect(source, source.storage().listStatus(path));
          }
        } else if (DATABRICKS_PART.matcher(path.getName()).matches()) {
          offerDatabricksFolder(source, path.getParent());
        } else if (entry.isFile()
            && source.archives() < MOST_NESTED_ARCHIVES
            && EventLog.hasSignature(source.storage(), path, ZipArchiveInputStream::matches)) {
          unzip(source, path);
        } else {
          offer(source, path, List.of(reader.get()));
        }
      } catch (IOException | RuntimeException e) {
        // In a shared folder, it may be another user's.
        warnOf(source.names().apply(path), e);
      }
    }
  }

  /** Any part stands for them all, since a shell or a pattern names them one by one. */
  private void offerDatabricksFolder(LogSource source, Path folder) throws IOException {
    if (seen.contains(source.names().apply(folder))) {
      found++;
      return;
    }
    FileStatus[] parts =
        source
            .storage()
            .listStatus(folder, path -> DATABRICKS_PART.matcher(path.getName()).matches());
    offer(
        source,
        folder,
        Stream.of(parts)
            .filter(FileStatus::isFile)
            .map(part -> EventLogFileReader.apply(source.storage(), part).get())
            .sorted(OLDEST_FIRST)
            .toList());
  }

  private void offer(LogSource source, Path path, List<EventLogFileReader> parts) {
    found++;
    String location = source.names().apply(path);
    if (seen.add(location)) {
      sink.accept(new EventLog(location, source.storage(), parts));
    }
  }

  /** To disk, since a rolling log's files may lie in the archive in any order. */
  private void unzip(LogSource source, Path archive) throws IOException {
    String name = source.names().apply(archive);
    File folder = Files.createTempDirectory("sortie-assess").toFile();
    // The logs are not redacted, so an interrupt must not leave them behind.
    ShutdownHookManager.registerShutdownDeleteDir(folder);
    try {
      try (InputStream in = source.storage().open(archive)) {
        FileUtil.unZip(in, folder);
      } catch (IOException | RuntimeException e) {
        warn.accept(name + " cannot be unpacked to its end: " + LogReader.firstLine(e));
      }
      FileSystem local = FileSystem.getLocal(hadoop).getRawFileSystem();
      Path root = new Path(folder.toURI());
      int rootLength = folder.getPath().length();
      collect(
          new LogSource(
              local, path -> name + "!" + shown(path).substring(rootLength), source.archives() + 1),
          local.listStatus(root));
    } finally {
      FileUtil.fullyDelete(folder);
    }
  }

  private static String shown(Path path) {
    return "file".equals(path.toUri().getScheme())
        ? path.toUri().getPath()
        : Redaction.withoutLogins(path.toString());
  }

  private void warnOf(String location, Exception error) {
    warn.accept(
        Redaction.withoutLogins(location + " cannot be read: " + LogReader.firstLine(error)));
  }
}
