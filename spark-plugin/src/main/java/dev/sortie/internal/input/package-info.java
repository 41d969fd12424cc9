/**
 * How an operator reads its child: in which form, what of it a sample needs, and whether it may be
 * run again. It runs on the driver.
 *
 * <p>It may use {@code bypass}, {@code compat}, {@code exchange}, {@code interop}, {@code rows} and
 * {@code sort}.
 */
package dev.sortie.internal.input;
