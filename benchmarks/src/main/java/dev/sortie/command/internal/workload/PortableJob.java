package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import java.util.List;

/** A job over one Parquet table, which an engine other than Spark can run too. */
public interface PortableJob extends Job {
  String[] inputFiles();

  /** The keys of the order that the query asks of its whole result; none if it asks for none. */
  List<OrderKey> totalOrder();

  /** Fails unless the folder's Parquet files hold the job's result, in that order. */
  void checkOutput(Folder output, Side writer);
}
