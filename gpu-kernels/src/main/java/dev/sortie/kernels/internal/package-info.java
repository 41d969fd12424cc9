/**
 * What both back ends and both of their interfaces share: tables and columns in native memory, and
 * the exception for a GPU's failure.
 *
 * <p>It may use {@code diagnosis}.
 */
package dev.sortie.kernels.internal;
