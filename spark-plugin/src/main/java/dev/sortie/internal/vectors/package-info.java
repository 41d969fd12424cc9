/** Views of some rows of Spark's column vectors. It uses nothing else of Sortie's. */
package dev.sortie.internal.vectors;
