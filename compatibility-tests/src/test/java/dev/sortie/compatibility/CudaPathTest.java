package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sortie.compatibility.groups.DrawnAggregatesTest;
import dev.sortie.compatibility.parquet.WriteCampaign;
import dev.sortie.compatibility.plans.PlanCampaign;
import dev.sortie.compatibility.plans.hooks.RunCounter;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Spark on the GPU back end, in a JVM that has the fake driver on its library path. */
@Tag("fake-driver")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CudaPathTest {
  private static final String KERNELS = "/dev/sortie/kernels/internal/cuda/kernels.fatbin";

  @BeforeEach
  void needsKernels() {
    assumeTrue(getClass().getResource(KERNELS) != null, "This build has no kernels (no nvcc)");
  }

  /** Comes first, since it starts and stops a Spark of its own. */
  @Test
  @Order(1)
  void everyPlanGivesWhatStockSparkGives() throws IOException {
    assertEquals("gpu", System.getProperty("sortie.plans.backend"));
    assertEquals(List.of(), PlanCampaign.run());
  }

  /** This too has a Spark of its own. The GPU fails in the first seed's write. */
  @Test
  @Order(2)
  void everyWriteLeavesWhatSparksWriterLeaves() throws IOException, SQLException {
    assertEquals("gpu", System.getProperty("sortie.writes.backend"));
    assertEquals(List.of(), WriteCampaign.run());
  }

  /** This too has a Spark of its own. */
  @Test
  @Order(3)
  void everyAggregateGivesWhatStockSparkGives() throws IOException {
    assertEquals("gpu", System.getProperty("sortie.aggregates.backend"));
    assertEquals(List.of(), DrawnAggregatesTest.failures());
  }

  /** Each case runs once, with adaptive execution and long runs or with neither, in turn. */
  @Test
  void theCasesGiveTheirRecordedAnswers() throws IOException {
    RunCounter runs = RunCounter.listeningTo(LocalSpark.underStrictKryo().sparkContext());
    List<String> cases =
        CasesTest.cases().stream().map(each -> (String) each.get()[0]).distinct().toList();
    for (int i = 0; i < cases.size(); i++) {
      new CasesTest().givesTheRecordedAnswer(cases.get(i), i % 2 == 0);
    }
    assertEquals(0, runs.onCpu());
    assertTrue(runs.onGpu() >= cases.size(), runs.onGpu() + " runs on the GPU");
  }
}
