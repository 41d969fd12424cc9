/**
 * Keeps the first rows of each group, for a filter on {@code row_number}, {@code rank} or {@code
 * dense_rank}: exactly after a sort, and roughly, with no sort, before a shuffle.
 *
 * <p>It may use {@code executor}, {@code sort}, {@code rows}, {@code vectors} and {@code interop}.
 */
package dev.sortie.internal.groups;
