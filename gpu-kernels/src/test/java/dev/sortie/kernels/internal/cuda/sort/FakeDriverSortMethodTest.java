package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;

@OnFakeDriver
class FakeDriverSortMethodTest extends SortMethodContract {
  @Override
  protected void requireDriver() {
    FakeDriver.ofThisProcess();
  }
}
