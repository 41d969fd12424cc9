package dev.sortie.assess.internal.cost;

/** What a job spends its time on, in the terms of someone who would tune it. */
public enum Activity {
  READING("reading its input"),
  SHUFFLING("shuffling"),
  SORTING("sorting"),
  WINDOWS("its windows and group limits"),
  WRITING("writing its output"),
  OTHER_OPERATORS("its joins, aggregates and other operators"),
  FUNCTIONS("its functions and UDFs"),
  STARTING_TASKS("starting tasks"),
  UNKNOWN("work that no metric shows");

  public final String words;

  Activity(String words) {
    this.words = words;
  }
}
