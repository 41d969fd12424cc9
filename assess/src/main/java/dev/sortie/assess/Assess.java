package dev.sortie.assess;

import dev.sortie.assess.internal.cli.AssessCommand;

/** The entry point of {@code sortie-assess.jar}. */
public final class Assess {
  private Assess() {}

  public static void main(String[] args) {
    int status = AssessCommand.execute(args);
    if (status != 0) {
      System.exit(status);
    }
  }
}
