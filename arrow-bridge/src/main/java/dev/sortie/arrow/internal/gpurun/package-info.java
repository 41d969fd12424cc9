/**
 * A run that a GPU takes whole. A {@code GpuRun} stays blocks of columns, which the GPU decodes,
 * sorts and builds rows from. Those are read as {@code GpuRows}.
 *
 * <p>It may use {@code run} and what that uses.
 */
package dev.sortie.arrow.internal.gpurun;
