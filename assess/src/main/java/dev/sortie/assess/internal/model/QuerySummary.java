package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.StageWork;
import java.util.List;

/**
 * All of an application's runs of one query.
 *
 * @param outline like the fingerprint, but alike whichever tables it reads
 * @param remark what the estimate does not say, or empty
 * @param cannotSee where it sorts, or may, with no sort in its plan
 * @param limit what would take the most time with Sortie, or empty if it ran with it
 * @param medianTaskSeconds of the runs that succeeded, and 0 if none did; so too the next
 * @param estimate over all the runs
 * @param spillBytes over all the runs, of its sorts and their exchanges; so too the next
 * @param sorts of the longest run; so too the next
 */
public record QuerySummary(
    String fingerprint,
    String outline,
    String description,
    String remark,
    List<String> cannotSee,
    String limit,
    boolean ranOnSortie,
    boolean usedGpu,
    int runs,
    double medianTaskSeconds,
    double medianSeconds,
    Estimate estimate,
    long spillBytes,
    long gpuFaults,
    List<SortFinding> sorts,
    List<StageWork> stages) {}
