/**
 * Moves blocks through Spark's shuffle: frames, compression, the map task's file, and the fetch,
 * which turns damage into a fetch failure.
 *
 * <p>Spark takes a file that was cut short for one that ends there. So a map task numbers its
 * blocks for each partition and marks the last, and {@code CompleteBlocks} checks that all came,
 * whichever {@code FrameSource} they came from. Under Spark's own manager, a missing block or a
 * wrong checksum is a fetch failure.
 *
 * <p>Frames wait in {@code OutgoingBlocks} even where Spark's writer will buffer them again: only
 * the input's end shows which is a partition's last. Each is freed as that writer takes it.
 *
 * <p>Where Spark checksums a map task's rows, to detect a retry that gave other output, Sortie
 * supplies that checksum too. It depends on neither the order of the rows nor their encoding.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.transport;
