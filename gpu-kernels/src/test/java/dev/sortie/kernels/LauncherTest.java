package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs bin/sortie in a tree whose Maven, Java and nvcc do next to nothing. */
@EnabledOnOs(OS.LINUX)
class LauncherTest {
  @TempDir Path root;

  @Test
  void buildsAgainOnceForANewNvcc() throws Exception {
    script("bin/sortie", Files.readString(Path.of("../bin/sortie")));
    script("jdk/bin/java", "#!/bin/sh");
    script(
        "mvnw",
        """
        #!/bin/sh
        mkdir -p spark-plugin/target assess/target
        touch built spark-plugin/target/sortie.jar benchmarks/target/sortie-bench.jar
        touch assess/target/sortie-assess.jar
        """);
    assertTrue(builds());
    assertFalse(builds());
    script("toolkit/nvcc", "#!/bin/sh");
    assertTrue(builds());
    assertFalse(builds());
  }

  private void script(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    assertTrue(Files.writeString(file, text).toFile().setExecutable(true));
  }

  private boolean builds() throws IOException, InterruptedException {
    ProcessBuilder launcher = new ProcessBuilder(root + "/bin/sortie", "doctor");
    launcher.environment().put("JAVA_HOME", root + "/jdk");
    launcher.environment().put("PATH", root + "/toolkit:" + System.getenv("PATH"));
    assertEquals(0, launcher.start().waitFor());
    return Files.deleteIfExists(root.resolve("built"));
  }
}
