package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.cuda.sort.CudaKeyField;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Has groups.cuh drop the unwanted rows from an order. It borrows 16 bytes a row, which is less
 * than the sort did.
 *
 * @param columns with device addresses
 */
record CudaGroupCut(DeviceWork work, List<Column> columns, long order, int rows) {
  /** Returns how many rows are left, at the start of the order. */
  int keep(GroupCut cut, List<KeyColumn> keys) {
    long mark = work.mark();
    long groupStarts = takeInts();
    long peerStarts = takeInts();
    work.launchOver(
        Kernel.MARK_GROUP_STARTS,
        rows,
        fields(cut.group(keys))
            .add(fields(cut.peers(keys)))
            .add(order, rows, groupStarts, peerStarts));
    long groups = count(groupStarts, takeInts());
    long peerSets = count(peerStarts, takeInts());

    // Each array serves again once it has been read.
    long isWanted = groupStarts;
    work.launchOver(
        Kernel.MARK_FIRST_RANKS,
        rows,
        KernelStruct.of(
            order, rows, groups, peerSets, cut.isDense() ? 1 : 0, cut.lastRank(), isWanted));
    long wantedSoFar = count(isWanted, groups);
    long kept = peerStarts;
    work.launchOver(
        Kernel.LIST_FIRST_RANKS, rows, KernelStruct.of(order, rows, isWanted, wantedSoFar, kept));
    int count = RunningSums.total(work, wantedSoFar, rows);
    work.stream().copy(kept, order, (long) Integer.BYTES * count);
    work.release(mark);
    return count;
  }

  private long takeInts() {
    return work.take((long) Integer.BYTES * rows);
  }

  private long count(long flags, long sums) {
    RunningSums.write(work, flags, order, rows, 1, sums);
    return sums;
  }

  /** A column tells no rows apart the second time, and has memory for its fields only once. */
  private KernelStruct fields(List<KeyColumn> keys) {
    List<CudaKeyField> fields = new ArrayList<>();
    BitSet seen = new BitSet();
    for (KeyColumn key : keys) {
      if (!seen.get(key.column())) {
        seen.set(key.column());
        Column column = columns.get(key.column());
        fields.addAll(CudaKeyField.of(key, column, column.validity() != 0));
      }
    }
    return KernelStruct.of(fields.isEmpty() ? 0 : CudaKeyField.put(work, fields), fields.size());
  }
}
