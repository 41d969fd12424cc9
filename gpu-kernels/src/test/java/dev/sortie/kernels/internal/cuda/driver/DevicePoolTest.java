package dev.sortie.kernels.internal.cuda.driver;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@OnFakeDriver
@Timeout(30)
class DevicePoolTest {
  private final FakeDriver driver = FakeDriver.ofThisProcess();
  private final List<String> events = new CopyOnWriteArrayList<>();

  @Test
  void aSmallCallDoesNotOvertakeALargeOneAndAnInterruptEndsAWait() throws InterruptedException {
    try (CudaContext device = new CudaContext(0);
        DevicePool pool = new DevicePool(device, 1024)) {
      DevicePool.Loan held = pool.borrow(512);
      Thread cancelled = waitingFor(device, pool, 1000);
      Thread large = waitingFor(device, pool, 1024);
      Thread small = waitingFor(device, pool, 16);
      cancelled.interrupt();
      cancelled.join();
      pool.giveBack(held);
      large.join();
      small.join();
      assertEquals(List.of("cancelled 1000", "got 1024", "got 16"), events);
    }
    driver.assertNothingLeaked();
  }

  @Test
  void waitsForItsOwnCallsWhenTheGpuIsFull() throws InterruptedException {
    driver.set(FakeDriver.Word.MEMORY_BYTES, 1024);
    try (CudaContext device = new CudaContext(0);
        DevicePool pool = new DevicePool(device, 1 << 20)) {
      DevicePool.Loan held = pool.borrow(512);
      Thread waiter = waitingFor(device, pool, 1000);
      assertTrue(events.isEmpty());
      pool.giveBack(held);
      waiter.join();
      assertEquals(List.of("got 1000"), events);
    }
  }

  private Thread waitingFor(CudaContext device, DevicePool pool, long bytes)
      throws InterruptedException {
    Thread thread =
        new Thread(
            () -> {
              device.enter();
              try {
                DevicePool.Loan loan = pool.borrow(bytes);
                events.add("got " + bytes);
                pool.giveBack(loan);
              } catch (CancellationException e) {
                events.add("cancelled " + bytes);
              }
            });
    thread.start();
    while (thread.getState() != Thread.State.WAITING && thread.isAlive()) {
      Thread.sleep(1);
    }
    return thread;
  }
}
