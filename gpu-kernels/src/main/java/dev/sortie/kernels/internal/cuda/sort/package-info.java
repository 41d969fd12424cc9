/**
 * Plans and launches the kernels that encode keys and that sort, select and merge data on the
 * device. The kernels themselves are in {@code src/main/cuda}.
 *
 * <p>It may use {@code internal}, {@code order}, {@code array} and {@code cuda.driver}.
 */
package dev.sortie.kernels.internal.cuda.sort;
