/**
 * What keeps a GPU from being used, in a form that {@code sortie doctor} can act on. It needs
 * neither the kernels nor a driver, and uses no other package.
 */
package dev.sortie.kernels.internal.diagnosis;
