/**
 * All that differs between Spark's versions, the probe at start-up, and the report of what is left
 * to Spark. Each goes by what is there, and never by a version's number.
 *
 * <p>It may use {@code config}, {@code log} and {@code interop}.
 */
package dev.sortie.internal.compat;
