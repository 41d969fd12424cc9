package dev.sortie.assess.internal.model;

import java.util.List;

/**
 * One log's findings.
 *
 * @param remark what the estimate does not say, or empty
 * @param estimate over all its tasks, in a query or not
 * @param queries those that would save the most, and then the longest
 */
public record Application(
    String id,
    String name,
    String log,
    String sparkVersion,
    boolean ranOnSortie,
    String remark,
    Estimate estimate,
    long queryRuns,
    long spillBytes,
    long gpuFaults,
    List<QuerySummary> queries) {}
