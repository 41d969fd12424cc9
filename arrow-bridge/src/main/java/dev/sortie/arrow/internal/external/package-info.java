/**
 * The external sort and top-k, of any number of rows. {@code ExternalSorter} is the way in.
 *
 * <ul>
 *   <li><b>Runs.</b> {@code RunFormation} cuts the input into runs, and under a {@code
 *       TopKSelection} drops the rows that have lost. Each waits as a {@code SortedRun}, among the
 *       {@code RunsToMerge}.
 *   <li><b>Merging.</b> {@code MergePlan} sizes their blocks and the fan-in, and {@code RunMerger}
 *       merges them a round at a time. They leave as {@code MergedRows}, unless they do not overlap
 *       and are only joined.
 *   <li><b>A reducer.</b> {@code BlockSequencer} puts a shuffle's blocks in input order, and {@code
 *       RangePartitionSorter} sorts coalesced range partitions a few at a time.
 * </ul>
 *
 * <p>It may use {@code run} and what that uses.
 */
package dev.sortie.arrow.internal.external;
