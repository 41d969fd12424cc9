/**
 * Gathers queries' runs into the findings, whose records are the JSON's form. It may use {@code
 * log}, {@code plan} and {@code cost}.
 */
package dev.sortie.assess.internal.model;
