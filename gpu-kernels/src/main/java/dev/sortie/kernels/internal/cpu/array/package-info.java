/**
 * The CPU back end for the library's arrays. Only this package spreads work over several cores.
 *
 * <p>It may use {@code internal}, {@code order}, {@code array} and {@code cpu.sort}.
 */
package dev.sortie.kernels.internal.cpu.array;
