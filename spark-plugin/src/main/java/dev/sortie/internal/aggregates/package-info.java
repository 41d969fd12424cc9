/**
 * Runs a sort aggregate whose functions all pick the same row as a group limit of one.
 *
 * <p>An aggregate that picks one row is such a limit too ({@code aggregates}). Its sort sees the
 * group's keys and at most the first ranking key, and {@code BestRows} settles the rest with
 * Spark's comparator, so the order may be of any type. Each of its two steps keeps Spark's output
 * in the plan, but the exchange between them carries the chosen input rows ({@code PickedRows}). So
 * they stay columns, and {@code struct(*)} is not built if the query only takes it apart again. The
 * exchange makes Spark's buffers for any other reader, and reports their size to adaptive
 * execution, which is an estimate where they would hold a string twice, as {@code struct(*)} does
 * its key. With a collated or nested key, the first step sorts all its rows and gives Spark's
 * buffers.
 *
 * <p>It may use {@code boundaries}, {@code compat}, {@code exchange}, {@code executor}, {@code
 * groups}, {@code interop}, {@code keys}, {@code rows} and {@code sort}.
 */
package dev.sortie.internal.aggregates;
