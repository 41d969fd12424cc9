package dev.sortie.command.internal.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sortie.command.internal.Failure;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts another JVM and exchanges lines of JSON with it. The child ends when its input does. */
public final class ChildJvm implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Sets replies apart from whatever the JVM itself prints. */
  private static final String REPLY = "reply ";

  private static final String FAILURE = "failure ";

  private static final int SPARKS_OUT_OF_MEMORY_STATUS = 52;

  private final String title;
  private final Process process;
  private final PrintStream requests;
  private final BufferedReader replies;

  /** Errors call it by the title. */
  public ChildJvm(String title, Class<?> main, List<String> javaOptions, List<String> extraJars) {
    this.title = title;
    try {
      process = launcher(main, javaOptions, extraJars).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** The child has this JVM's options and class path, and then the given ones. */
  static ProcessBuilder launcher(Class<?> main, List<String> javaOptions, List<String> extraJars) {
    List<String> classPath = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    classPath.addAll(extraJars);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(javaOptions);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), main.getName()));
    return new ProcessBuilder(command).redirectError(Redirect.INHERIT);
  }

  /** The options for a heap of just this size. */
  public static List<String> heapOptions(long mib, String... others) {
    return Stream.concat(Stream.of("-Xms" + mib + "m", "-Xmx" + mib + "m"), Stream.of(others))
        .toList();
  }

  /** For a request that has no reply. */
  void send(Object request) {
    try {
      requests.println(JSON.writeValueAsString(request));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** After a timeout the child may still reply, and so is of no more use. */
  public <T> T ask(Object request, Class<T> type, Duration timeout) {
    try {
      return CompletableFuture.supplyAsync(() -> ask(request, type))
          .orTimeout(timeout.toSeconds(), TimeUnit.SECONDS)
          .join();
    } catch (CompletionException e) {
      throw new Failure(
          e.getCause() instanceof TimeoutException
              ? "no answer in " + timeout.toSeconds() + " s"
              : Failure.describe(e));
    }
  }

  /** Waits for the reply, and fails if the child does, or ends first. */
  <T> T ask(Object request, Class<T> type) {
    send(request);
    try {
      for (String line = replies.readLine(); line != null; line = replies.readLine()) {
        if (line.startsWith(REPLY)) {
          return JSON.readValue(line.substring(REPLY.length()), type);
        }
        if (line.startsWith(FAILURE)) {
          throw new Failure(JSON.readValue(line.substring(FAILURE.length()), String.class));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    int status = process.onExit().join().exitValue();
    throw new Failure(
        title
            + (status == SPARKS_OUT_OF_MEMORY_STATUS
                ? " died of an OutOfMemoryError"
                : " ended with status " + status));
  }

  /** Ends the child at once, whatever it is doing. */
  public void kill() {
    // Process.destroyForcibly would also close the stream that another thread may be reading.
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  @Override
  public void close() {
    requests.close();
    process.onExit().join();
  }

  /** The child's end of the channel. */
  public static final class Parent {
    private final BufferedReader requests =
        new BufferedReader(new InputStreamReader(System.in, UTF_8));

    /** The next request, or null once there are no more. */
    public <T> @Nullable T next(Class<T> type) throws IOException {
      String line = requests.readLine();
      return line == null ? null : JSON.readValue(line, type);
    }

    public void reply(Object reply) throws IOException {
      write(REPLY, reply);
    }

    /** Makes the request fail with this message. */
    public void fail(String message) throws IOException {
      write(FAILURE, message);
    }

    private static void write(String kind, Object value) throws IOException {
      new PrintStream(System.out, true, UTF_8).println(kind + JSON.writeValueAsString(value));
    }
  }
}
