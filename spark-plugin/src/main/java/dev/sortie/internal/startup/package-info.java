/**
 * What Spark calls when the driver and each executor start.
 *
 * <p>It may use {@code compat}, {@code config} and {@code executor}.
 */
package dev.sortie.internal.startup;
