package dev.sortie.internal.parquet;

import dev.sortie.arrow.internal.parquet.PageCompressor;
import java.util.Locale;
import java.util.OptionalInt;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** The codecs that Sortie has. */
public final class PageCodecs {
  public static final String ZSTD_LEVEL = "parquet.compression.codec.zstd.level";

  private PageCodecs() {}

  /** Throws {@link IllegalArgumentException}, with the reason, for any other. */
  public static CompressionCodecName named(String name) {
    return switch (name.toUpperCase(Locale.ROOT)) {
      case "SNAPPY" -> CompressionCodecName.SNAPPY;
      case "ZSTD" -> CompressionCodecName.ZSTD;
      case "UNCOMPRESSED" -> CompressionCodecName.UNCOMPRESSED;
      default ->
          throw new IllegalArgumentException("its codec is " + name.toLowerCase(Locale.ROOT));
    };
  }

  /** Null for no compression. zstd chooses its own levels unless one is set. */
  public static @Nullable PageCompressor compressor(
      CompressionCodecName codec, OptionalInt zstdLevel) {
    return switch (codec) {
      case SNAPPY -> new SnappyPages();
      case ZSTD -> new ZstdPages(zstdLevel.orElse(ZstdPages.DEFAULT_LEVEL), zstdLevel.isEmpty());
      default -> null;
    };
  }
}
