/**
 * Moves blocks through Spark's shuffle: frames, compression, the map task's file, and the fetch,
 * which turns damage into a fetch failure.
 *
 * <p>Spark takes a file that was cut short for one that ends there. So a map task marks its last
 * frame for each partition, and the reducer checks that it saw every mark. A missing mark or a
 * wrong checksum is a fetch failure.
 *
 * <p>Where Spark checksums a map task's rows, to detect a retry that gave other output, Sortie
 * supplies that checksum too. It depends on neither the order of the rows nor their encoding.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.transport;
