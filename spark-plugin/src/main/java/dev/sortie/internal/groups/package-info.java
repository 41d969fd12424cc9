/**
 * Keeps the first rows of each group. A {@code GroupLimit} says which are wanted: a {@code
 * RankLimit} for a filter on {@code row_number}, {@code rank} or {@code dense_rank}, or an
 * aggregate's one row. After a shuffle they are read from a sort ({@code RowsWithinRank}).
 *
 * <p>Before the shuffle the limit is exact too, and the same sort decides ({@code PartialLimit}).
 * Two steps take out the rows whose fate is known without it. How many they find changes the time,
 * but never which rows are shuffled.
 *
 * <ol>
 *   <li>Thresholds drop the rows that earlier ones have beaten.
 *   <li>{@code SortBypass} sends a group's only wanted row straight to the exchange. It learns
 *       which from {@code GroupLeaders}, which compares the rows' {@code KeyCopies}.
 * </ol>
 *
 * <p>It may use {@code boundaries}, {@code executor}, {@code interop}, {@code keys}, {@code
 * loading}, {@code rows}, {@code sort} and {@code thresholds}.
 */
package dev.sortie.internal.groups;
