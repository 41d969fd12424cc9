/**
 * Divides a stage's measured time among kinds of work, and forecasts what Sortie leaves of each. It
 * uses no other package.
 */
package dev.sortie.assess.internal.cost;
