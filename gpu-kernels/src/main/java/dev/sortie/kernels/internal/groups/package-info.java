/**
 * Which rows of each group a sort keeps, for a group limit.
 *
 * <p>It uses only the shared types.
 */
package dev.sortie.kernels.internal.groups;
