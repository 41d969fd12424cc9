/**
 * Keeps the first rows of each group, for a filter on {@code row_number}, {@code rank} or {@code
 * dense_rank}: after a shuffle with a sort, and before it with as little of one as it can.
 *
 * <p>Before the shuffle the limit is exact too, and the same sort decides ({@code PartialLimit}).
 * Two steps take out the rows whose fate is known without it. How many they find changes the time,
 * but never which rows are shuffled.
 *
 * <p>It may use {@code boundaries}, {@code executor}, {@code interop}, {@code keys}, {@code
 * loading}, {@code rows}, {@code sort} and {@code vectors}.
 */
package dev.sortie.internal.groups;
