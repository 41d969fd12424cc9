package dev.sortie.arrow.internal.run;

import dev.sortie.kernels.internal.GroupCut;
import java.io.Serializable;

/**
 * The first rows of each group, in the terms of a {@link GroupCut}. A row that loses within its run
 * loses overall, so each run drops its own, and they are never gathered or spilled.
 */
public record GroupSelection(int groupKeys, int peerKeys, boolean isDense, int lastRank)
    implements Serializable {
  GroupCut cut() {
    return new GroupCut(groupKeys, peerKeys, isDense, lastRank);
  }
}
