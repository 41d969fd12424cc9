package dev.sortie.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Spark's own test files. Their jar registers services, so it is kept off the class path. */
final class SparkTestsJar {
  private static final FileSystem JAR = open();

  private SparkTestsJar() {}

  static String read(String file) throws IOException {
    return Files.readString(JAR.getPath(file));
  }

  /** The paths, relative to the folder, that match a regular expression. */
  static List<String> list(String folder, String pattern) throws IOException {
    Path root = JAR.getPath(folder);
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.matches(pattern))
          .sorted()
          .toList();
    }
  }

  private static FileSystem open() {
    try {
      return FileSystems.newFileSystem(Path.of(System.getProperty("sortie.sparkTestsJar")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
