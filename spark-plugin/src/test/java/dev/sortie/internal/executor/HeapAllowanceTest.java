package dev.sortie.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class HeapAllowanceTest {
  @Test
  void eachOperatorLeavesSomeForTheNextAndTogetherTheyKeepToTheLimit() {
    HeapAllowance allowance = new HeapShares(1600, 1, () -> 5000).open();
    assertEquals(1000, allowance.take(1000, 0));
    assertEquals(200, allowance.take(1000, 1000));
    assertEquals(300, allowance.take(1000, 0));
    assertEquals(0, allowance.take(1000, 300));
    allowance.giveBack(1200);
    assertEquals(900, allowance.take(1000, 300));
  }

  @Test
  void aWriteHasTheSortSpillBeforeItIsRefused() {
    HeapAllowance allowance = new HeapShares(1600, 1, () -> 5000).open();
    long[] sortBytes = {allowance.take(1200, 0)};
    allowance.addSpiller(
        wanted -> {
          long freed = Math.min(wanted, sortBytes[0]);
          sortBytes[0] -= freed;
          allowance.giveBack(freed);
          return freed;
        });
    assertEquals(200, allowance.takeBySpilling(200, 0));
    assertEquals(1200, sortBytes[0]);
    assertEquals(400, allowance.takeBySpilling(400, 200));
    assertEquals(800, (double) sortBytes[0], 1);
    assertEquals(600, allowance.takeBySpilling(5000, 600));
    assertEquals(0, sortBytes[0]);
  }

  @Test
  void nothingIsAskedForThatOtherConsumersHold() {
    assertEquals(70, new HeapShares(1600, 1, () -> 70).open().take(1000, 0));
    assertEquals(0, new HeapShares(1600, 1, () -> -5).open().take(1000, 0));
  }

  @Test
  void aTaskMayUseHalfOfWhatIdleSlotsLeaveButNeverWhatAnotherHolds() {
    HeapShares shares = new HeapShares(1600, 4, () -> 5000);
    HeapAllowance first = shares.open();
    assertEquals(1000, shares.limitOf(first));
    assertEquals(750, first.take(5000, 0));

    HeapAllowance second = shares.open();
    assertEquals(450, shares.limitOf(second));
    HeapAllowance third = shares.open();
    shares.open();
    assertEquals(0, first.take(5000, 750));
    assertEquals(300, second.take(5000, 0));
    assertEquals(350, shares.limitOf(third));

    shares.close(first);
    assertEquals(533, shares.limitOf(third));
  }
}
