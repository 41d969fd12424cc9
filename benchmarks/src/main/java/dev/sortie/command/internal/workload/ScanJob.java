package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.spark.Datasets;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.verify.Side;
import java.util.EnumSet;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Spark's own scan of the files that each side has written of one query's result. */
final class ScanJob implements Job {
  private final QueryJob query;
  private final Folder folders;
  private final Set<Side> written = EnumSet.noneOf(Side.class);
  private Dataset<Row> files;

  ScanJob(QueryJob query, Folder folders) {
    this.query = query;
    this.folders = folders;
    files = query.input();
  }

  @Override
  public void prepare(Side side) {
    if (side != Side.FLOOR) {
      verify(side);
      files =
          Datasets.reader(query.input().sparkSession())
              .parquet(folders.child(side.label()).toString());
    }
  }

  /** Writes and checks the side's files, once. */
  @Override
  public void verify(Side side) {
    if (written.add(side)) {
      Folder folder = folders.child(side.label());
      folder.delete();
      side.select(query.input().sparkSession());
      new WriteJob(query, GeneratedData.PARQUET, folder, null).verify(side);
    }
  }

  @Override
  public boolean alwaysSorts() {
    return false;
  }

  @Override
  public void runFloor() {
    query.runFloor();
  }

  @Override
  public void run() {
    Datasets.discard(files);
  }
}
