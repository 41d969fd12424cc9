/**
 * The GPU back end for the library's arrays, which stay on the device between calls.
 *
 * <p>It may use {@code internal}, {@code order}, {@code array}, {@code cuda.driver} and {@code
 * cuda.sort}.
 */
package dev.sortie.kernels.internal.cuda.array;
