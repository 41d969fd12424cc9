/**
 * How an operator reads its child: in which form, what of it a sample needs, and whether it may be
 * run again. It runs on the driver.
 *
 * <p>It may use {@code bypass}, {@code exchange}, {@code sort}, {@code rows}, {@code compat} and
 * {@code interop}.
 */
package dev.sortie.internal.input;
