/** The entry point of {@code sortie assess}. All that is below {@code internal} may change. */
package dev.sortie.assess;
