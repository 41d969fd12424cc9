package dev.sortie.assess.internal.model;

import java.util.List;

/**
 * One log's findings.
 *
 * @param remark what the estimate does not say, or empty
 * @param limit what would take the most time with Sortie, or empty if it ran with it
 * @param estimate over all its tasks, in a query or not
 * @param unseenTaskSeconds of RDD jobs, and of queries that may sort where no plan shows it
 * @param queries those that would save the most, and then the longest
 */
public record Application(
    String id,
    String name,
    String log,
    String sparkVersion,
    boolean ranOnSortie,
    String remark,
    String limit,
    Estimate estimate,
    double unseenTaskSeconds,
    long queryRuns,
    long spillBytes,
    long gpuFaults,
    List<QuerySummary> queries) {}
