/**
 * The external sort and top-k, of any number of rows. {@code ExternalSorter} is the way in.
 *
 * <ul>
 *   <li><b>Runs.</b> {@code RunFormation} cuts the input into runs, and each waits as a {@code
 *       SortedRun}, among the {@code RunsToMerge}. For a top-k, {@code TopKSelection} says when to
 *       cut them down to k rows, and reports the kth, by which the caller filters its input.
 *   <li><b>Merging.</b> {@code MergePlan} writes them in blocks small enough to merge, and says how
 *       many one merge can take. {@code RunMerger} merges them a round at a time. They leave as
 *       {@code MergedRows}, unless they do not overlap and are only joined.
 *   <li><b>A reducer.</b> {@code BlockSequencer} puts a shuffle's blocks in order of partition or
 *       input while they fit in memory, and passes the rest on with their origins. {@code
 *       RangePartitionSorter} sorts coalesced range partitions a few at a time.
 * </ul>
 *
 * <p>It may use {@code run}, {@code gpurun} and what those use.
 */
package dev.sortie.arrow.internal.external;
