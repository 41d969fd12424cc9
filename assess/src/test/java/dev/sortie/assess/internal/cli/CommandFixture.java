package dev.sortie.assess.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command, and keeps what it printed. */
abstract class CommandFixture {
  @TempDir Path folder;

  String out;
  List<String> errors;

  int assess(Object... arguments) {
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    ByteArrayOutputStream warned = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    System.setErr(new PrintStream(warned, true, UTF_8));
    try {
      return AssessCommand.execute(
          Stream.of(arguments).map(Object::toString).toArray(String[]::new));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
      out = printed.toString(UTF_8);
      errors = warned.toString(UTF_8).lines().toList();
    }
  }

  JsonNode json(Object... arguments) throws IOException {
    Path file = folder.resolve("found.json");
    Object[] all = Stream.concat(Stream.of("--json", file), Stream.of(arguments)).toArray();
    assertEquals(0, assess(all), () -> errors.toString());
    return new ObjectMapper().readTree(file.toFile());
  }

  void assertPrinted(String... texts) {
    Stream.of(texts).forEach(text -> assertTrue(out.contains(text), () -> text + " in\n" + out));
  }

  void assertNotPrinted(String... texts) {
    Stream.of(texts).forEach(text -> assertFalse(out.contains(text), () -> text + " in\n" + out));
  }
}
