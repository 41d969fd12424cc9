package dev.sortie.arrow.internal;

/**
 * What one operator works with in one task.
 *
 * @param maxRunRows the most rows in a run, whatever memory allows
 */
public record Operation(
    Workspace workspace,
    BlockStore store,
    Statistics statistics,
    BackendChoice backend,
    int maxRunRows) {}
