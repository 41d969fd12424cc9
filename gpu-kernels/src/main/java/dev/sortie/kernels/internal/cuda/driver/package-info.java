/**
 * Finds and opens a GPU, loads the kernels, and gives a call its stream and device memory. CUDA's
 * errors become {@code DeviceException}s here.
 *
 * <p>It may use JCuda, {@code internal}, {@code diagnosis}, {@code table} and {@code array}.
 */
package dev.sortie.kernels.internal.cuda.driver;
