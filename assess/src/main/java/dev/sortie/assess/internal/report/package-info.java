/** An assessment as text or as a page. It may use {@code cost} and {@code model}. */
package dev.sortie.assess.internal.report;
