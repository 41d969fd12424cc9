/**
 * Computes a window's ranks over all rows, a range of the keys at a time.
 *
 * <p>The exchange under a ranking still claims one partition, so Spark plans just as it would, but
 * it stores ranges of the keys. Peers share a range. To each range, each map task adds how many
 * rows it sent to earlier ranges and in all ({@code RangeRowCounts}). A reducer's offset thus comes
 * from the very map outputs that it reads, with no job on the driver. Two reducers may read
 * different attempts of a map task, so the input must be known to repeat ({@code SameOnRetry}).
 * {@code dense_rank} needs a first pass that counts each range's peer groups. Each reducer then
 * runs the same code as {@code SortieWindow}, from those offsets.
 *
 * <p>A plan does not show whether it will be collected or cached. So {@code SortieRankOutput}, at
 * its top, joins the partitions into one unless it is asked to collect them, or feeds a write that
 * may make many files.
 *
 * <p>It may use {@code boundaries}, {@code exchange}, {@code executor}, {@code interop}, {@code
 * keys}, {@code sort} and {@code window}.
 */
package dev.sortie.internal.ranking;
