/**
 * A sort's keys as Spark's expressions.
 *
 * <ul>
 *   <li>{@code RowLayout}: the columns that rows become, and which keys a back end gets, by their
 *       {@code KeyCost}.
 *   <li>{@code KeyEvaluator}: evaluates keys into a row of their own, and compares such rows. An
 *       {@code UnsharedProjection} shares no subexpression, so that none is evaluated past an AND
 *       or OR that guards it.
 *   <li>{@code KeyDigest}: a few words that sort as the keys do, or nearly, for breaking ties. They
 *       start where the keys differ from a pivot row's. A {@code KeyWriter} fills it from a value
 *       of any type, and {@code CollatedKeyWriter} from a collated string.
 *   <li>{@code RangeBounds}: the range that a key is in. {@code RangeFinder} asks it for each of an
 *       exchange's rows, where a back end cannot compare the keys.
 * </ul>
 *
 * <p>A back end gets the eager keys: the first, and those after it that are cheap and cannot throw,
 * such as plain columns, comparisons and widening casts. They are at most eight. They end before a
 * collated or nested key, and after the first 16 bytes of a computed string, so a sort may have
 * none. Once a sort's strings average over 128 bytes, they end after 32 bytes of the first ({@code
 * LongKeyDetector}).
 *
 * <p>A range exchange evaluates every key of every row and raises at once, as Spark's does. With a
 * collated or nested key, or more than eight computed ones, the back end only splits the rows.
 *
 * <p>It may use {@code compat}, {@code interop} and {@code vectors}.
 */
package dev.sortie.internal.keys;
