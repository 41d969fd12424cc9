/**
 * Seeded differential tests of the operators that work on groups of sorted rows. {@link
 * dev.sortie.compatibility.groups.QueryCampaign} runs each kind of query.
 */
package dev.sortie.compatibility.groups;
