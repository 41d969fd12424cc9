/**
 * An exchange's map tasks and reducers: where each row goes, and what Spark is told of sizes and
 * checksums.
 *
 * <p>Adaptive execution decides by sizes, and users have tuned it for Spark's rows. So the exchange
 * reports the exact size that its rows would have as {@code UnsafeRow}s. For each partition it
 * reports an estimate of what Spark would have written, from a sample put through Spark's codec.
 * That is never less than the real size, since reducers budget their fetches by it. The shuffle
 * metrics show the real bytes.
 *
 * <p>It may use {@code compat}, {@code executor}, {@code interop}, {@code keys}, {@code loading},
 * {@code rows}, {@code transport} and {@code vectors}.
 */
package dev.sortie.internal.exchange;
