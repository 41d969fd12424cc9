package dev.sortie.compatibility.parquet.files;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;

/** A whole file, with its footer as it is stored: parquet-java's reader would mend statistics. */
public final class ParquetFile {
  static final String SORTIES_KEY = "sortie.version";

  final byte[] bytes;
  final FileMetaData footer;
  final List<ColumnDescriptor> columns;

  public ParquetFile(Path path) throws IOException {
    bytes = Files.readAllBytes(path);
    int footerBytes =
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    footer = Util.readFileMetaData(from(bytes.length - 8 - footerBytes));
    columns =
        new ParquetMetadataConverter()
            .fromParquetMetadata(footer)
            .getFileMetaData()
            .getSchema()
            .getColumns();
  }

  public Map<String, String> keys() {
    Map<String, String> keys = new TreeMap<>();
    footer.key_value_metadata.forEach(each -> keys.put(each.key, each.value));
    return keys;
  }

  public boolean isSorties() {
    return keys().containsKey(SORTIES_KEY);
  }

  public int size() {
    return bytes.length;
  }

  public long rows() {
    return footer.num_rows;
  }

  public int rowGroups() {
    return footer.row_groups.size();
  }

  /** Whether any page but a chunk's first has just one row. */
  public boolean hasLaterPageOfOneRow() throws IOException {
    for (RowGroup group : footer.row_groups) {
      for (ColumnChunk chunk : group.columns) {
        List<PageLocation> pages =
            Util.readOffsetIndex(from(chunk.offset_index_offset)).page_locations;
        for (int i = 1; i < pages.size(); i++) {
          long end = i + 1 < pages.size() ? pages.get(i + 1).first_row_index : group.num_rows;
          if (end - pages.get(i).first_row_index == 1) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /** One column's chunks, decoded. */
  List<Chunk> chunks(int column) throws IOException {
    List<Chunk> chunks = new ArrayList<>();
    for (RowGroup group : footer.row_groups) {
      chunks.add(new Chunk(this, columns.get(column), group.columns.get(column), group.num_rows));
    }
    return chunks;
  }

  ByteArrayInputStream from(long offset) {
    return new ByteArrayInputStream(bytes, (int) offset, bytes.length - (int) offset);
  }
}
