/**
 * Orders the rows that a back end leaves tied, by the keys that it was not given. Spark's
 * comparator ({@code KeyComparator}) can settle any tie, and {@code DigestSort} spares it most of
 * the work where rows are in disorder.
 *
 * <p>The rows that still tie are ordered where they lie, inside each run and each round of a merge
 * ({@code LaterKeys}, in {@code ties}). So no row is copied or spilled for a later key, no such key
 * is stored, and one generated comparator serves them all.
 *
 * <p>Spark's comparator and its TimSort order under 64 tied rows, under 8 if the key is costly to
 * evaluate, and rows that a sample shows to be nearly in order or in reverse. Any others are
 * ordered by digests, in up to five passes, and then by the comparator.
 *
 * <p>A digest ({@code KeyDigest}) is 32 bytes that sort as a row's next keys do. It skips what the
 * row shares with the first of its ties, and ends soon after, however long or deeply nested the
 * keys are. A pass evaluates one key, and any cheap ones after it, once for each row. Of a long
 * collated string it takes the collation key of the first 32 letters. That is only a guess, so the
 * comparator checks the result. Digests count against execution memory. Where that is short, a
 * group is sorted in pieces, which the comparator merges.
 *
 * <p>A top-k compares candidates that Spark might not. So an error that Spark itself names, such as
 * {@code DIVIDE_BY_ZERO}, counts only if the row's ties reach a partition's first k rows ({@code
 * DeferredFailure}). Any other, such as a UDF's, counts at once, since it might not come again.
 *
 * <p>It may use {@code interop}, {@code keys} and {@code rows}.
 */
package dev.sortie.internal.ties;
