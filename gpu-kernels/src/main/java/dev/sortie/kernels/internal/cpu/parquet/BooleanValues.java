package dev.sortie.kernels.internal.cpu.parquet;

/** Packs booleans as bits. */
final class BooleanValues implements PageValues {
  private final ByteList bits = new ByteList();
  private long count;
  private long trues;

  @Override
  public void add(long base, long[] slots, int from, int to, long binaryBytes) {
    byte[] bytes = bits.reserve((to - from) / 8 + 1);
    long at = count;
    int pending = (at & 7) == 0 ? 0 : bytes[(int) (at >>> 3)];
    int added = 0;
    for (int i = from; i < to; i++, at++) {
      int bit = (((int) slots[i] & 0xFF) + 0xFF) >>> 8;
      int shift = (int) at & 7;
      added += bit;
      pending = (pending & ((1 << shift) - 1)) | bit << shift;
      bytes[(int) (at >>> 3)] = (byte) pending;
    }
    trues += added;
    count = at;
    bits.size = (int) ((at + 7) >>> 3);
  }

  @Override
  public FinishedValues finish(PageScratch scratch) {
    return count == 0
        ? new FinishedValues(bits, false, NO_BOUND, NO_BOUND)
        : new FinishedValues(bits, false, bound(trues == count), bound(trues > 0));
  }

  private static byte[] bound(boolean value) {
    return new byte[] {(byte) (value ? 1 : 0)};
  }

  @Override
  public void clear() {
    bits.size = 0;
    count = 0;
    trues = 0;
  }

  @Override
  public long heldBytes() {
    return bits.array.length;
  }
}
