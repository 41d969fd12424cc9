/**
 * All that differs between Spark's versions, and the probe at start-up. Each goes by what is there,
 * and never by a version's number.
 */
package dev.sortie.internal.compat;
