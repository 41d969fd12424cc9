package dev.sortie.kernels.internal.parquet;

import static dev.sortie.kernels.internal.parquet.FieldType.array;
import static dev.sortie.kernels.internal.parquet.FieldType.leaf;
import static dev.sortie.kernels.internal.parquet.FieldType.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link PageEncoder} must do. Each page is decoded, and checked against the rows. */
public abstract class PageEncoderContract {
  private static final int MIB = 1 << 20;

  protected final Random random = new Random(22);

  /** An encoder of the back end under test, which lasts until the test ends. */
  protected abstract PageEncoder encoder(PageLayout layout);

  /** How many random schemas to try. */
  protected abstract int draws();

  /** The rows of the largest calls. */
  protected abstract int largestRows();

  /** With Parquet's default limits. */
  public static PageLayout usualLayout(FieldType row) {
    return new PageLayout(row.leaves(), 20_000, MIB, MIB, true);
  }

  /** A counter, a binary with few values, and an array of numbers with nulls. */
  public static FieldType mixedRow(Random random) {
    long[] next = {0};
    FieldType number = leaf(Conversion.INT, r -> (long) r.nextInt(50)).withNulls(0.2);
    return struct(
        List.of(
            leaf(Conversion.LONG, r -> next[0]++),
            leaf(Conversion.BYTES, r -> ("page/" + r.nextInt(90)).getBytes(UTF_8)).withNulls(0.1),
            array(number, () -> random.nextInt(4)).withNulls(0.1)));
  }

  private EncodedRowGroup check(FieldType row, PageLayout layout, int... callRows) {
    EncodedRowGroup group = new EncodedRowGroup(row, layout, true);
    PageEncoder encoder = encoder(layout);
    Arrays.stream(callRows).forEach(rows -> group.encode(encoder, group.draw(rows, random)));
    group.check();
    return group;
  }

  @Test
  public void encodesRandomSchemasWithinRandomLimits() {
    long first = Long.getLong("sortie.seed", 0);
    for (long seed = first; seed < first + Integer.getInteger("sortie.draws", draws()); seed++) {
      try {
        checkDraw(new Random(new Random(seed).nextLong()));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("With -Dsortie.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
  }

  private void checkDraw(Random draw) {
    FieldType row = FieldType.anyStruct(1 + draw.nextInt(4), draw.nextInt(5), draw);
    int rows = 1 + draw.nextInt(2 << draw.nextInt(11));
    int fewestRows = 1 + rows / 6;
    PageLayout layout =
        new PageLayout(
            row.leaves(),
            draw.nextBoolean() ? Integer.MAX_VALUE : fewestRows + draw.nextInt(rows),
            draw.nextBoolean() ? MIB : fewestRows * (1 + draw.nextInt(200)),
            draw.nextBoolean() ? MIB : 1 + draw.nextInt(1 << draw.nextInt(14)),
            draw.nextBoolean());
    EncodedRowGroup group = new EncodedRowGroup(row, layout, draw.nextInt(6) != 0);
    PageEncoder encoder = encoder(layout);
    for (int call = draw.nextInt(3); call >= 0; call--) {
      group.encode(encoder, group.draw(1 + draw.nextInt(rows), draw));
    }
    group.check();
  }

  @ParameterizedTest
  @EnumSource
  public void convertsAndOrdersValuesInRowsAndInArrays(Conversion conversion) {
    List<FieldType> fields = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      fields.add(LeafValues.any(conversion, random).withNulls(i % 2 * 0.2));
      fields.add(array(LeafValues.any(conversion, random).withNulls(0.1), () -> random.nextInt(5)));
    }
    check(struct(fields), usualLayout(struct(fields)), 130, 2);
  }

  @Test
  public void findsFieldsAndElementsPastTheFirstWordOfNullBits() {
    FieldType element = LeafValues.any(Conversion.SHORT_TO_INT, random).withNulls(0.5);
    List<FieldType> fields = new ArrayList<>(FieldType.anyStruct(128, 0, random).children());
    fields.add(array(element, () -> 63 + random.nextInt(3)).withNulls(0.3));
    check(struct(fields), usualLayout(struct(fields)), 20);
  }

  @Test
  public void nestsAsDeeplyAsLevelsAllow() {
    FieldType type = leaf(Conversion.LONG, Random::nextLong).withNulls(0.2);
    for (int depth = 0; depth < LeafColumn.MAX_LEVEL / 2; depth++) {
      type = array(type, () -> random.nextInt(50) == 0 ? random.nextInt(4) : 1).withNulls(0.002);
    }
    FieldType row = struct(List.of(type));
    assertEquals(LeafColumn.MAX_LEVEL, row.leaves().get(0).maxDefinition());
    check(row, usualLayout(row), 40);
  }

  @Test
  public void givesEachRowAPageUnderTheLeastLimits() {
    FieldType row = mixedRow(random);
    assertEquals(30, check(row, new PageLayout(row.leaves(), 1, MIB, 1, true), 30).pages(2).size());
    assertEquals(30, check(row, new PageLayout(row.leaves(), 99, 1, 9, true), 30).pages(0).size());
  }

  @Test
  public void fillsPagesToTheirLimits() {
    FieldType row = mixedRow(random);
    int rows = largestRows();
    EncodedRowGroup group = check(row, usualLayout(row), rows, rows);
    for (int column = 0; column < row.children().size(); column++) {
      assertEquals(2 * ((rows + 19_999) / 20_000), group.pages(column).size());
    }
  }

  @Test
  public void letsAPageOfLargeValuesGoOnToItsFewestRows() {
    FieldType binary = leaf(Conversion.BYTES, r -> ("value " + r.nextLong()).getBytes(UTF_8));
    FieldType row = struct(List.of(binary, array(binary, () -> random.nextInt(4)).withNulls(0.1)));
    EncodedRowGroup group = check(row, new PageLayout(row.leaves(), 70, 1, 25, 200, true), 140);
    assertEquals(6, group.pages(0).size());
    assertEquals(6, group.pages(1).size(), 1);
  }

  @Test
  public void keepsADictionaryUntilThePageThatWouldOverfillIt() {
    long[] next = {0};
    FieldType row = struct(List.of(leaf(Conversion.LONG, r -> next[0]++ / 2)));
    PageLayout layout = new PageLayout(row.leaves(), 1000, MIB, 8 * 3500, true);
    List<DecodedPage> pages = check(row, layout, 5000, 4000, 1000).pages(0);
    assertEquals(
        IntStream.range(0, 10).mapToObj(page -> page < 7).toList(),
        pages.stream().map(page -> page.ids() != null).toList());
  }

  /** Its first values are all distinct either way. */
  @ParameterizedTest
  @ValueSource(ints = {1500, 4000, 6000})
  public void decidesOnADictionaryByTheWholeFirstPage(int period) {
    long[] next = {0, 0};
    FieldType binary =
        leaf(Conversion.BYTES, r -> ("a/long/path/" + next[0]++ % period).getBytes(UTF_8));
    FieldType row = struct(List.of(binary, leaf(Conversion.LONG, r -> next[1]++ % period)));
    EncodedRowGroup group = check(row, new PageLayout(row.leaves(), 6000, MIB, MIB, true), 7000);
    assertEquals(period < 6000, group.pages(0).get(0).ids() != null);
    assertEquals(period < 6000, group.pages(1).get(0).ids() != null);
  }

  @Test
  public void tellsShortBinariesApartByTheirLengthsAndLastBytes() {
    FieldType binary =
        leaf(
            Conversion.BYTES,
            r -> {
              byte[] value = new byte[List.of(0, 1, 7, 8, 9, 15, 16, 17).get(r.nextInt(8))];
              if (value.length > 0) {
                value[value.length - 1] = (byte) (8 * r.nextInt(3));
              }
              return value;
            });
    FieldType row = struct(List.of(binary.withNulls(0.1)));
    check(row, usualLayout(row), 3000, 3000);
  }

  @ParameterizedTest
  @ValueSource(longs = {Long.MIN_VALUE, -50, Integer.MAX_VALUE - 50L, Long.MAX_VALUE - 50})
  public void numbersANarrowRangeWhereverItLies(long least) {
    FieldType row =
        struct(
            List.of(
                leaf(Conversion.LONG, r -> least + r.nextInt(100)),
                leaf(Conversion.MICROS_TO_INT96, r -> least + r.nextInt(100)),
                leaf(Conversion.INT, r -> (long) (int) (least + r.nextInt(100)))));
    check(row, usualLayout(row), 1000, 1000);
  }

  @Test
  public void ordersLongValuesThatDifferOnlyLate() {
    byte[] common = new byte[3 * largestRows()];
    random.nextBytes(common);
    FieldType binary =
        leaf(
            Conversion.BYTES,
            r -> {
              byte[] value = Arrays.copyOf(common, common.length - r.nextInt(2));
              value[common.length - 2] = (byte) (127 + r.nextInt(2));
              return value;
            });
    FieldType row = struct(List.of(binary));
    check(row, usualLayout(row), 7, 2);
  }

  @Test
  public void takesARowWithMoreValuesThanAPageShouldHold() {
    FieldType element = leaf(Conversion.BYTE_TO_INT, r -> (long) r.nextInt(9)).withNulls(0.01);
    FieldType row = struct(List.of(array(element, this::largestRows)));
    assertEquals(
        2, check(row, new PageLayout(row.leaves(), 9, 999, MIB, false), 2).pages(0).size());
  }

  /** Each null element is an entry of every column, so the pages dwarf the rows. */
  @Test
  public void takesFarMoreEntriesThanTheRowsHaveBytes() {
    FieldType element = FieldType.anyStruct(60, 0, random).withNulls(1);
    FieldType row = struct(List.of(array(element, () -> 500)));
    check(row, usualLayout(row), 2);
  }

  @Test
  public void writesLongRunsOfIdsInAFewBytesEach() {
    long[] next = {0};
    FieldType row = struct(List.of(leaf(Conversion.LONG, r -> next[0]++ / 21)));
    PageLayout layout = usualLayout(row);
    EncodedRowGroup group = new EncodedRowGroup(row, layout, true);
    LongStream.Builder sizes = LongStream.builder();
    PageEncoder encoder = encoder(layout);
    group.encode(
        (rows, dictionaries, sink) ->
            encoder.encode(rows, dictionaries, (column, page) -> sizes.add(page.rawBytes())),
        group.draw(21 * 300, random));
    long bytes = sizes.build().sum();
    assertTrue(bytes > 0 && bytes <= 1 + 3 * 300, bytes + " bytes");
  }

  @Test
  public void refusesANullWhereThereMayBeNone() {
    FieldType number = leaf(Conversion.INT, Random::nextLong);
    for (boolean inArray : new boolean[] {false, true}) {
      FieldType declared = struct(List.of(inArray ? array(number, () -> 2) : number));
      FieldType lax = number.withNulls(0.1);
      FieldType drawn = struct(List.of(inArray ? array(lax, () -> 2) : lax));
      assertThrows(IllegalArgumentException.class, () -> check(drawn, usualLayout(declared), 100));
    }
  }
}
