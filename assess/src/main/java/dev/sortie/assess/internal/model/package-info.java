/** Works out what Sortie would save, or did. It may use {@code log}. */
package dev.sortie.assess.internal.model;
