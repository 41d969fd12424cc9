/**
 * Reads a logged plan: what Sortie would take, what cannot be seen, and each stage's amounts of
 * work. It may use {@code log} and {@code cost}.
 */
package dev.sortie.assess.internal.plan;
