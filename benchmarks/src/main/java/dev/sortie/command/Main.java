package dev.sortie.command;

import dev.sortie.command.internal.SortieCommand;

/** The entry point of {@code bin/sortie}, and of {@code sortie-bench.jar} under spark-submit. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    int status = SortieCommand.execute(args);
    // Cluster managers take any call to System.exit as a failure.
    if (status != 0) {
      System.exit(status);
    }
  }
}
