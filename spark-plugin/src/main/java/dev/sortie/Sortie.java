package dev.sortie;

import dev.sortie.internal.task.ExecutorState;

/** Asks Sortie what it does. */
public final class Sortie {
  private Sortie() {}

  /**
   * Names the back end of the executor that calls this, and says why it is that one. Call it inside
   * a task, or anywhere in local mode.
   */
  public static String backend() {
    return ExecutorState.get().describeBackend();
  }
}
