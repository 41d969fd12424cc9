/**
 * A sort's keys as Spark's expressions: which of them a back end gets, how they are evaluated, and
 * their digests for breaking ties.
 *
 * <p>A back end gets the eager keys ({@code KeyCost}, {@code RowLayout}): the first, and those
 * after it that are cheap and cannot throw, such as plain columns, comparisons and widening casts.
 * They are at most eight. They end before a collated or nested key, and after the first 16 bytes of
 * a computed string, so a sort may have none. Once a sort's strings average over 128 bytes, they
 * end after 32 bytes of the first ({@code LongKeyDetector}).
 *
 * <p>A range exchange evaluates every key of every row and raises at once, as Spark's does. With a
 * collated or nested key, or more than eight computed ones, Spark's comparator finds each row's
 * range ({@code RangeFinder}), and the back end only splits the rows.
 *
 * <p>It may use {@code compat}, {@code interop} and {@code vectors}.
 */
package dev.sortie.internal.keys;
