package dev.sortie.internal.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;

class ParquetFilesTest {
  @Test
  void aFooterNamesTheProjectsVersion() throws Exception {
    var pom = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File("pom.xml"));
    assertEquals(
        XPathFactory.newInstance().newXPath().evaluate("/project/parent/version", pom),
        ChunkWriter.VERSION);
  }
}
