package dev.sortie.kernels.internal.cuda.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.cpu.parquet.CpuPageEncoder;
import dev.sortie.kernels.internal.cuda.table.CudaBackend;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.DecodedPage;
import dev.sortie.kernels.internal.parquet.EncodedPage;
import dev.sortie.kernels.internal.parquet.EncodedRowGroup;
import dev.sortie.kernels.internal.parquet.FieldType;
import dev.sortie.kernels.internal.parquet.PageEncoder;
import dev.sortie.kernels.internal.parquet.PageEncoderContract;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.DevicePageEncoder;
import dev.sortie.kernels.internal.table.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

/** What the GPU's page encoder must do besides, on the fake driver and on a GPU. */
abstract class CudaPageEncoderContract extends PageEncoderContract {
  /** Small, so that some calls' dictionaries and pages outgrow it. */
  private static final int WINDOW_BYTES = 16 << 10;

  private final GuardedMemory memory = new GuardedMemory();
  private final Scratch window = new Scratch(memory.allocate(WINDOW_BYTES, 0), WINDOW_BYTES);
  private final List<DevicePageEncoder> encoders = new ArrayList<>();

  /** The suite never closes it. */
  abstract Backend backend();

  @Override
  protected PageEncoder encoder(PageLayout layout) {
    return encoder(backend(), layout);
  }

  PageEncoder encoder(Backend backend, PageLayout layout) {
    DevicePageEncoder encoder = backend.openSession().pageEncoder(layout, window).orElseThrow();
    encoders.add(encoder);
    return encoder;
  }

  @AfterEach
  void nothingIsWrittenPastTheWindow() {
    encoders.forEach(DevicePageEncoder::close);
    memory.assertGuardsIntact();
    memory.close();
  }

  @Test
  void compressesAboutAsWellAsSnappysLibrary() {
    long[] next = {1_700_000_000_000_000L};
    assertCompresses(Conversion.LONG, 12_000, r -> next[0] += r.nextInt(3) / 2 * 1_000_000L);
    assertCompresses(Conversion.LONG, 12_000, r -> (long) r.nextInt(300_000));
    assertCompresses(Conversion.LONG, 12_000, r -> 0L);
    assertCompresses(Conversion.LONG, 12_000, Random::nextLong);
    assertCompresses(
        Conversion.DOUBLE, 12_000, r -> Double.doubleToLongBits(r.nextInt(1_000_000) / 100.0));
    assertCompresses(
        Conversion.BYTES,
        2000,
        r ->
            "{\"sku\":%d,\"trace\":\"%s\",\"step\":\"checkout\"}"
                .formatted(r.nextInt(1000), HexFormat.of().toHexDigits(r.nextLong()))
                .getBytes(UTF_8));
  }

  /** Literals and copies of every length and distance at which their tags change. */
  @Test
  void compressesRepeatsOfAnyLengthAtAnyDistance() {
    assertCompresses(
        Conversion.BYTES,
        3,
        r -> {
          byte[] binary = new byte[70_000 + r.nextInt(9)];
          r.nextBytes(binary);
          for (int at = 1; at < binary.length - 300; at += r.nextInt(1 << r.nextInt(10))) {
            int distance = 1 + r.nextInt(Math.min(at, 1 << r.nextInt(17)));
            for (int end = at + r.nextInt(1 << r.nextInt(9)); at < end; at++) {
              binary[at] = binary[at - distance];
            }
          }
          return binary;
        });
  }

  private void assertCompresses(Conversion conversion, int rows, Function<Random, Object> values) {
    FieldType row = FieldType.struct(List.of(FieldType.leaf(conversion, values)));
    PageLayout layout = usualLayout(row);
    EncodedRowGroup group = new EncodedRowGroup(row, layout, false);
    long[] oursAndLibrarys = new long[2];
    group.encode(
        (slice, dictionaries, sink) ->
            encoder(layout)
                .encode(
                    slice,
                    dictionaries,
                    (column, page) -> {
                      oursAndLibrarys[0] += page.storedBytes();
                      oursAndLibrarys[1] += libraryBytes(page);
                      sink.accept(column, page);
                    }),
        group.draw(rows, random));
    group.check();
    assertTrue(oursAndLibrarys[0] <= 1.02 * oursAndLibrarys[1], Arrays.toString(oursAndLibrarys));
  }

  private static int libraryBytes(EncodedPage page) {
    try {
      return Snappy.compress(DecodedPage.rawBytes(page)).length;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void theBackEndsGoOnWithEachOthersDictionaries() {
    FieldType row = mixedRow(random);
    PageLayout layout = usualLayout(row);
    EncodedRowGroup group = new EncodedRowGroup(row, layout, true);
    try (CpuPageEncoder cpu = new CpuPageEncoder(layout)) {
      for (int rows : new int[] {120, 30, 60}) {
        group.encode(cpu, group.draw(rows, random));
        group.encode(encoder(layout), group.draw(rows, random));
      }
    }
    group.check();
  }

  @Test
  void keepsToTheBudgetAndRefusesACallThatCannot() {
    FieldType row = mixedRow(random);
    PageLayout layout = usualLayout(row);
    EncodedRowGroup group = new EncodedRowGroup(row, layout, true);
    backend();
    try (Backend small = CudaBackend.open(0, 400 << 10)) {
      PageEncoder encoder = encoder(small, layout);
      group.encode(encoder, group.draw(1000, random));
      DeviceException refusal =
          assertThrows(
              DeviceException.class, () -> group.encode(encoder, group.draw(3000, random)));
      assertEquals(DeviceException.FaultKind.OUT_OF_MEMORY, refusal.kind());
      group.encode(encoder, group.draw(1000, random));
      assertEquals(0, small.deviceMemory().inUse());
    }
    group.check();
  }
}
