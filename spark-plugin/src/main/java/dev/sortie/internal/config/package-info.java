/**
 * Sortie's settings, and their entries in Spark's configuration.
 *
 * <p>It may use {@code log}.
 */
package dev.sortie.internal.config;
