/**
 * Sortie's logger, which every stage may write to, and the name that a message gives its query.
 *
 * <p>It uses no other package of the plugin.
 */
package dev.sortie.internal.log;
