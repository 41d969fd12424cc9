package dev.sortie.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * A block of Java in docs/library.md: any imports, and then statements that may use {@code sorter}.
 * Each line that prints ends in a comment with what it prints.
 */
public record DocExample(String heading, String code) {
  /** The section that arrow-bridge's tests run. */
  public static final String ARROW_HEADING = "Arrow batches";

  private static final Pattern HEADING_OR_BLOCK =
      Pattern.compile("^## (.*?)$|^```java\\R(.*?)^```", Pattern.MULTILINE | Pattern.DOTALL);
  private static final Pattern PRINTED = Pattern.compile("System\\.out\\.println.*; // (.*)");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*");

  /** Reads the page, given that tests run in their module's directory. */
  public static List<DocExample> all() throws IOException {
    List<DocExample> examples = new ArrayList<>();
    Matcher match = HEADING_OR_BLOCK.matcher(Files.readString(Path.of("../docs/library.md")));
    for (String heading = ""; match.find(); ) {
      if (match.group(1) != null) {
        heading = match.group(1);
      } else {
        examples.add(new DocExample(heading, match.group(2)));
      }
    }
    return examples;
  }

  /** Compiles the example in an empty directory, runs it, and checks what it prints. */
  public void check(Path directory) throws Exception {
    List<String> expected = PRINTED.matcher(code).results().map(line -> line.group(1)).toList();
    assertFalse(expected.isEmpty(), "An example must show a result");
    compile(directory);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    URL[] path = {directory.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(path, getClass().getClassLoader());
        Sorter sorter = Sorter.auto()) {
      loader
          .loadClass("Example")
          .getMethod("run", Sorter.class, PrintStream.class)
          .invoke(null, sorter, new PrintStream(printed, true, UTF_8));
    }
    assertEquals(expected, printed.toString(UTF_8).lines().toList());
  }

  private void compile(Path directory) throws IOException {
    String source =
        """
        import dev.sortie.kernels.*;
        import java.util.*;
        %s
        public class Example {
          public static void run(Sorter sorter, java.io.PrintStream stdout) throws Exception {
        %s  }
        }
        """
            .formatted(
                IMPORT.matcher(code).results().map(line -> line.group()).collect(joining("\n")),
                IMPORT.matcher(code).replaceAll("").replace("System.out", "stdout"));
    Path file = Files.writeString(directory.resolve("Example.java"), source);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {"-proc:none", "-encoding", "UTF-8", file.toString()};
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments);
    assertEquals(0, status, errors.toString(UTF_8));
  }

  @Override
  public String toString() {
    return heading;
  }
}
