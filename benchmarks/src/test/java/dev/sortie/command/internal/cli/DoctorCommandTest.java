package dev.sortie.command.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("own-spark")
class DoctorCommandTest {
  @Test
  void sortsOnEachBackEndOrSaysWhatToFix() {
    PrintStream original = System.out;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      assertEquals(0, SortieCommand.execute("doctor", "--conf=spark.master=local[2]"));
    } finally {
      System.setOut(original);
    }

    String report = output.toString(UTF_8);
    boolean noGpu = report.contains("not possible");
    assertLinesMatch(
        List.of(
            "Java +\\d+.*",
            "Platform .+",
            "Spark +4\\..*, Scala 2\\.13.*",
            "Driver .+",
            "GPUs .+",
            "Kernels +(none: .*|CUDA \\d+, for( (sm|compute)_\\d+)+)",
            "CPU sort  100000 rows, verified",
            noGpu ? "GPU sort  not possible: .+" : "GPU sort  100000 rows, verified",
            noGpu ? "To fix .+ Sortie sorts on the CPU\\." : "To fix +nothing.+"),
        report.lines().toList());
    assertFalse(report.contains("backend=gpu"), report);
    assertFalse(report.contains(Remedy.of(GpuObstacle.OTHER)), report);
  }
}
