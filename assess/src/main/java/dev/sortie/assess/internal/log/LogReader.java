package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkIllegalArgumentException;
import org.xerial.snappy.SnappyError;

/**
 * Streams a log's events. They stay JSON, since Spark's own classes for them read only the logs of
 * their own and earlier versions.
 */
public final class LogReader {
  /** A plan nests as deeply as its query does. */
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxStringLength(Integer.MAX_VALUE)
                      .maxNestingDepth(Integer.MAX_VALUE)
                      .build())
              .build());

  /** Large, and not needed. */
  private static final Set<String> SKIPPED_FIELDS =
      Set.of("physicalPlanDescription", "details", "Stage Infos", "Task Executor Metrics");

  private final Replay replay;
  private long events;

  private LogReader(Replay replay) {
    this.replay = replay;
  }

  /** Gives all that can be read, and returns whether that was anything. */
  public static boolean read(EventLog log, Replay replay, Consumer<String> warn) {
    LogReader reader = new LogReader(replay);
    String fault = "the application has not ended, or the log was cut short";
    String ifNoEvents = " holds no events";
    try {
      for (Path file : log.files()) {
        reader.readFile(log, file);
      }
    } catch (JsonProcessingException e) {
      ifNoEvents = " is not a Spark event log";
      fault = "the next is cut short or damaged";
    } catch (SparkIllegalArgumentException e) {
      ifNoEvents =
          " is not a Spark event log, by its extension. If it holds one, unpack or rename it.";
      fault = firstLine(e);
    } catch (IOException | RuntimeException | SnappyError | StackOverflowError e) {
      fault = firstLine(e);
      ifNoEvents = " cannot be read as an event log: " + fault;
    } catch (OutOfMemoryError e) {
      // Dropping the event frees the heap for the other logs.
      fault = "the next needs a larger heap";
      ifNoEvents = " needs a larger heap for its first event";
    }
    if (reader.events == 0) {
      warn.accept(log.location() + ifNoEvents);
    } else if (!replay.hasEnded()) {
      warn.accept(log.location() + " gives only " + reader.events + " events: " + fault);
    }
    try {
      replay.finish();
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      warn.accept(log.location() + " has an unfinished query that cannot be read: " + firstLine(e));
    }
    return reader.events > 0;
  }

  private void readFile(EventLog log, Path file) throws IOException {
    try (InputStream in = log.open(file);
        JsonParser parser = JSON.createParser(in)) {
      while (parser.nextToken() != null) {
        if (!parser.isExpectedStartObjectToken() || !"Event".equals(parser.nextFieldName())) {
          throw new JsonParseException(parser, "not an event");
        }
        String type = String.valueOf(parser.nextTextValue());
        Consumer<JsonNode> handler = replay.handlerOf(type.substring(type.lastIndexOf('.') + 1));
        ObjectNode event = JSON.createObjectNode();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
          String field = parser.currentName();
          parser.nextToken();
          if (handler == null || SKIPPED_FIELDS.contains(field)) {
            parser.skipChildren();
          } else {
            event.set(field, JSON.readTree(parser));
          }
        }
        events++;
        if (handler != null) {
          handler.accept(event);
        }
      }
    }
  }

  static String firstLine(Throwable error) {
    Throwable cause = ExceptionUtils.getRootCause(error);
    return Redaction.withoutLogins(
        Objects.toString(cause.getMessage(), cause.toString()).lines().findFirst().orElse(""));
  }
}
