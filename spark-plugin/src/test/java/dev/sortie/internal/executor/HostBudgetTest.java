package dev.sortie.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Optional;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostBudgetTest {
  private static SparkConf conf(String master, String settings) {
    SparkConf conf = new SparkConf(false).setMaster(master);
    settings.lines().map(line -> line.split("=")).forEach(pair -> conf.set(pair[0], pair[1]));
    return conf;
  }

  @ParameterizedTest
  @CsvSource({
    "local[4], '', 1024, 28, 4",
    "local[4], '', 2048, 44, 4",
    "local[4], '', 4096, 64, 4",
    "local[4], '', 10240, 160, 4",
    "local[4], spark.sortie.backend=cpu, 10240, 197, 4",
    "local[4], '', 20480, 649, 4",
    "local[64], '', 1024, 208, 64",
    "local[4], spark.task.cpus=2, 1024, 22, 2",
    "local[4], spark.task.cpus=0.5, 1024, 40, 8",
    "yarn, '', 1024, 19, 1",
    "yarn, spark.executor.memoryOverhead=2304, 1024, 807, 1",
    "k8s://cluster, spark.executor.memoryOverheadFactor=0.5, 4096, 679, 1",
    "'local-cluster[2,3,1024]', spark.executor.cores=3, 1024, 25, 3",
    "local, spark.sortie.memory.host=1g, 1024, 1024, 1"
  })
  void followsTheOverheadAndTheCores(
      String master, String setting, long heapMib, long budgetMib, int slots) {
    assertEquals(
        new HostBudget(budgetMib << 20, slots),
        HostBudget.of(conf(master, setting), heapMib << 20));
  }

  @Test
  void aBudgetTooSmallForTheTasksIsRefused() {
    SparkConf conf = conf("local[4]", "spark.sortie.memory.host=8m");
    var error = assertThrows(IllegalArgumentException.class, () -> HostBudget.of(conf, 1 << 30));
    assertTrue(error.getMessage().startsWith("spark.sortie.memory.host must be at least 12m"));
  }

  @ParameterizedTest
  @CsvSource({"yarn, 4096, 815", "yarn, 10240, 0", "local[4], 4096, 0"})
  void aContainerTooSmallForAGpuIsToldAnOverheadThatSuffices(
      String master, long heapMib, int raiseToMib) {
    SparkConf conf = conf(master, "spark.executor.cores=4");
    Optional<String> warning =
        HostBudget.of(conf, heapMib << 20).gpuOverheadWarning(conf, heapMib << 20);
    assertEquals(raiseToMib > 0, warning.isPresent());
    if (raiseToMib > 0) {
      assertTrue(warning.get().endsWith("spark.executor.memoryOverhead to " + raiseToMib + "m."));
      conf.set("spark.executor.memoryOverhead", raiseToMib + "m");
      assertEquals(
          Optional.empty(),
          HostBudget.of(conf, heapMib << 20).gpuOverheadWarning(conf, heapMib << 20));
    }
  }
}
