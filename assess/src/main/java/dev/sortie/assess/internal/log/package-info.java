/**
 * Finds event logs and streams them, as one query after another. It uses no other package, and none
 * of Spark's methods that differ between Scalas.
 */
package dev.sortie.assess.internal.log;
