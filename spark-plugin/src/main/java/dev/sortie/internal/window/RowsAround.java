package dev.sortie.internal.window;

/** Places a task's rows in a group that several tasks share. Peers are all in one task. */
public interface RowsAround {
  long rowsBefore();

  long peerGroupsBefore();

  long allRows();
}
