/**
 * One run of a sort: the rows that are ordered together, with no merge.
 *
 * <ul>
 *   <li><b>Storing.</b> {@code RowBlockWriter} stores input as Spark's rows, beside any computed
 *       keys. {@code BlockTotals} adds up such blocks, and {@code RunMemoryNeeds} says how much of
 *       the slab and the GPU they need, and whether they fit a run.
 *   <li><b>Ordering.</b> {@code RunBlocks} names each row of the pinned blocks by an 8-byte span.
 *       {@code RunSorter} has {@code KeyReader} copy their keys into the slab, and a back end order
 *       those. The result is a {@code RunOrder}, whose {@code SortedSpans} say where each next row
 *       lies.
 *   <li><b>Ties.</b> {@code RunComparator} knows which keys a back end orders by, and compares the
 *       ends of runs. Its {@code TieFinder} gives each {@code TiedGroup} of rows that the back end
 *       left equal to the caller's {@code TieOrder}. That also orders the rest of a key that {@code
 *       LongKeyDetector} finds too long to copy.
 *   <li><b>Buckets.</b> On the CPU, a run whose keys outgrow the slab is a {@code BucketedRun}.
 *       {@code BucketSplitter} drives its sort: it splits the rows by sampled bounds until a bucket
 *       fits, and has each ordered alone. {@code BucketGrouper} makes one such split, into {@code
 *       SpanBuckets}.
 *   <li><b>Reading.</b> Sorted rows leave as {@code OutputRows}: {@code GatheredRows} from where
 *       they lie, or {@code BucketedRows} a bucket at a time. Those that are stored in their final
 *       order wait in a {@code StoredRowQueue}.
 * </ul>
 *
 * <p>It may use {@code batch}, {@code codec}, {@code device}, {@code memory}, {@code metrics},
 * {@code store} and {@code task}.
 */
package dev.sortie.arrow.internal.run;
