package dev.sortie.command.internal.harness;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.harness.Contestant.Lap;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.Library;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.verify.WrittenFiles;
import dev.sortie.command.internal.workload.PortableJob;
import dev.sortie.command.internal.workload.Workload;
import java.io.File;
import java.net.URI;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** DuckDB in this process, on the Parquet files that Spark reads. */
final class DuckDb implements AutoCloseable {
  private final Connection connection;

  DuckDb() {
    Library library = Library.DUCKDB;
    ClassLoader loader =
        library.isPresent()
            ? Thread.currentThread().getContextClassLoader()
            : Library.loader(library.fetch());
    try {
      Driver driver = (Driver) loader.loadClass(library.entryClass).getConstructor().newInstance();
      connection = driver.connect("jdbc:duckdb:", new Properties());
    } catch (ReflectiveOperationException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  Contestant contestant(Workload workload, PortableJob job, Folder scratch) {
    String query =
        Stream.of(job.inputFiles())
                .map(file -> literal(localFile(URI.create(file))))
                .collect(joining(", ", "WITH input AS (FROM read_parquet([", "])) "))
            + query(workload, job.totalOrder());
    File folder = localFile(scratch.path().toUri());
    boolean isOrdered = !job.totalOrder().isEmpty();
    // Its threads share one file if that must be in order, and otherwise each has its own.
    String copy =
        "COPY (%s) TO %s (FORMAT parquet%s%s)"
            .formatted(
                query,
                literal(isOrdered ? new File(folder, "duckdb.parquet") : folder),
                workload == Workload.WRITE_ZSTD ? ", COMPRESSION zstd" : "",
                workload == Workload.WRITE_PARTITIONED
                    ? ", PARTITION_BY (day)"
                    : isOrdered ? "" : ", PER_THREAD_OUTPUT");
    return new Contestant() {
      @Override
      public void verify() {
        time(copy);
        job.checkOutput(scratch, Side.DUCKDB);
      }

      @Override
      public Lap run() {
        if (job.parquetOutput().isEmpty()) {
          // This computes every row and keeps none, as Spark's noop sink does.
          return time("EXPLAIN ANALYZE " + query);
        }
        Lap lap = time(copy);
        return new Lap(lap.seconds(), lap.cpuSeconds(), List.of(), WrittenFiles.in(scratch));
      }

      private Lap time(String sql) {
        scratch.delete();
        folder.mkdirs();
        execute("SET preserve_insertion_order = " + isOrdered);
        return Lap.of(() -> execute(sql));
      }
    };
  }

  /** The workload in DuckDB's dialect, with the types of Spark's result. */
  private static String query(Workload workload, List<OrderKey> order) {
    return switch (workload) {
      case WRITE_PARTITIONED -> "FROM input";
      case WRITE_DEDUP ->
          "FROM input QUALIFY row_number() OVER (PARTITION BY event_id ORDER BY ts DESC, seq) = 1";
      case WRITE_SESSIONS ->
          """
          SELECT *, lag(ts) OVER w AS previous, (sum(amount) OVER w)::DECIMAL(22, 2) AS spent
          FROM input WINDOW w AS (PARTITION BY user_id ORDER BY ts, seq ROWS UNBOUNDED PRECEDING)
          """;
      case WRITE_DISTINCT -> "SELECT DISTINCT ON (event_id) * FROM input";
      case WRITE_LATEST ->
          "FROM input QUALIFY row_number() OVER (PARTITION BY event_id ORDER BY seq DESC) = 1";
      default -> "FROM input ORDER BY " + order.stream().map(OrderKey::name).collect(joining(", "));
    };
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static File localFile(URI location) {
    if (!"file".equals(location.getScheme())) {
      throw new Failure("DuckDB needs --data on the local file system, not " + location);
    }
    return new File(location);
  }

  private static String literal(File file) {
    return "'" + file.toString().replace("'", "''") + "'";
  }
}
