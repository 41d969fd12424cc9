/**
 * Holds the blocks that wait, in Spark's execution memory or on disk. {@code BlockStore} decides
 * where each {@code StoredBlock} lies, and its {@code HeapSpiller} which leave the heap for disk. A
 * reader keeps them in place as {@code PinnedBlocks}.
 *
 * <ul>
 *   <li><b>Places.</b> {@code HeapBlocks} lie in {@code Page}s, by which they are pinned and
 *       spilled: one block's own array, or a shared one from the {@code PagePool}. {@code
 *       OffHeapBlocks} and {@code DiskBlocks} are copied through a {@code ReusedBuffer}. A {@code
 *       SpillFile} is compressed by the {@code SpillCodec} that the task supplies. {@code
 *       StreamSpillCodec} makes one of any pair of streams.
 *   <li><b>Accounts.</b> A {@code MemoryGrant} is what one pool of {@code ExecutionMemory} has
 *       granted. {@code HeapUsage} holds the heap in use against it.
 *   <li><b>Spark.</b> Pools, files, codec and cipher come from the {@code TaskServices}. A thread
 *       that outlives its task gets a {@code TaskEndedException}.
 * </ul>
 *
 * <p>An operator's first blocks have arrays of their own, so that a small sort takes little. Beyond
 * four pages' worth, blocks go into pooled pages, each the size of one of G1's default regions. The
 * collector never copies those, so a full heap needs no spare room for them. A page is filled again
 * once a quarter of it is free, so blocks that are freed out of order can take a third more than
 * their size. An operator that is refused memory may keep two pages more than it was granted: one
 * that gathers a large write, and one that spilled blocks are read into.
 *
 * <p>The pages are not Tungsten's. Asking for one of those can wait, or fail, but a block must find
 * a place while a GPU's memory is held or the store is locked. And a reader may still have a row of
 * a page that another thread spills, which is safe only in an array.
 *
 * <p>With Spark's off-heap pool on, waiting blocks go there first, each in an allocation of its
 * own, and the rows of the run being sorted stay on the heap. Two tasks that each held one of
 * Spark's pools and waited for the other would hang. So the tasks then share out the heap's pool,
 * less the part that cached blocks may keep, and none ever waits for it ({@code HeapShares}). A
 * task gets an equal part among those that run, but leaves each idle slot half of a slot's part.
 *
 * <p>It may use {@code framing} and {@code metrics}.
 */
package dev.sortie.arrow.internal.store;
