package dev.sortie.assess.internal.model;

/**
 * A query that has no measured change.
 *
 * @param side "before" or "after"
 * @param taskSeconds over all its runs
 */
public record Unmatched(
    String side,
    String application,
    String fingerprint,
    String description,
    double taskSeconds,
    String reason) {}
