/**
 * Keeps the first rows of each group, for a filter on {@code row_number}, {@code rank} or {@code
 * dense_rank}: after a shuffle with a sort, and before it with as little of one as it can.
 *
 * <p>It may use {@code boundaries}, {@code executor}, {@code sort}, {@code rows}, {@code vectors}
 * and {@code interop}.
 */
package dev.sortie.internal.groups;
