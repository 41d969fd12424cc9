/**
 * What Spark calls when the driver and each executor start.
 *
 * <p>It may use {@code compat}, {@code config}, {@code executor} and {@code log}.
 */
package dev.sortie.internal.startup;
