/**
 * Holds the blocks that wait, in Spark's execution memory or on disk. {@code BlockStore} decides
 * when to spill.
 *
 * <p>Rows wait on the heap, as blocks that count against Spark's execution memory. {@code
 * BlockStore}, in {@code arrow.store}, decides when they spill. An operator's first blocks have
 * arrays of their own, so that a small sort takes little. Beyond four pages' worth, blocks go into
 * pooled pages, each the size of one of G1's default regions. The collector never copies those, so
 * a full heap needs no spare room for them. A page is filled again once a quarter of it is free, so
 * blocks that are freed out of order can take a third more than their size. An operator that is
 * refused memory may keep two pages more than it was granted: one that gathers a large write, and
 * one that spilled blocks are read into.
 *
 * <p>With Spark's off-heap pool on, waiting blocks go there first, each in an allocation of its
 * own. The code that reads blocks takes arrays, so they are copied in and out, and the rows of the
 * run being sorted stay on the heap. Two tasks that each held one of Spark's pools and waited for
 * the other would hang. So the tasks then share out the heap's pool, less the part that cached
 * blocks may keep, and none ever waits for it ({@code HeapShares}). A task gets an equal part among
 * those that run, but leaves each idle slot half of a slot's part.
 *
 * <p>It may use {@code metrics}.
 */
package dev.sortie.arrow.internal.store;
