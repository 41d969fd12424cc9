/**
 * Holds the Iceberg tables that Sortie's writer makes to those of Iceberg's own. The tests use only
 * Spark's API, so they run with whichever Iceberg is on the class path.
 */
package dev.sortie.compatibility.iceberg;
