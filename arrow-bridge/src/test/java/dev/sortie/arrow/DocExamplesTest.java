package dev.sortie.arrow;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.DocExample;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocExamplesTest {
  @Test
  void theArrowExamplePrintsWhatItSays(@TempDir Path directory) throws Exception {
    List<DocExample> examples =
        DocExample.all().stream()
            .filter(e -> e.heading().equals(DocExample.ARROW_HEADING))
            .toList();
    assertEquals(1, examples.size());
    examples.get(0).check(directory);
  }
}
