package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.SortiePlugin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("every-spark")
class JarTest {
  static Path jar() throws URISyntaxException {
    return Path.of(SortiePlugin.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  static List<String> classFiles() throws IOException, URISyntaxException {
    try (ZipFile jar = new ZipFile(jar().toFile())) {
      return jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")).toList();
    }
  }

  @Test
  void isUnder15Megabytes() throws Exception {
    assertTrue(Files.size(jar()) < 15_000_000);
  }

  @Test
  void holdsOnlyClassesOfSortieAndJcudaThatSparkDoesNotHave() throws Exception {
    assertEquals(
        List.of(),
        classFiles().stream()
            .filter(name -> !name.matches("(dev/sortie|jcuda)/.*") || copies(name) != 1)
            .toList());
  }

  @Test
  void holdsItsOwnLicenceAndJcudas() throws Exception {
    try (ZipFile jar = new ZipFile(jar().toFile())) {
      assertTrue(jar.getEntry("META-INF/LICENSE").getSize() > 0);
      assertTrue(jar.getEntry("META-INF/LICENSE-JCuda.txt").getSize() > 0);
    }
  }

  private static int copies(String file) {
    try {
      return Collections.list(ClassLoader.getSystemResources(file)).size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
