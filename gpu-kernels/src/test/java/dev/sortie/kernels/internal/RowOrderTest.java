package dev.sortie.kernels.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RowOrderTest {
  private static final int ROWS = 50;

  @ParameterizedTest
  @EnumSource(ValueType.class)
  void agreesWithJavaValuesOnEveryPair(ValueType type) {
    Random random = new Random(2);
    for (Shape shape : Shape.values()) {
      TestTable values =
          new TestTable(
              ROWS,
              List.of(
                  TestColumn.of(type, shape, ROWS, random).withNulls(0.2, random),
                  TestColumn.of(type, Shape.FEW_VALUED, ROWS, random)));
      try (GuardedMemory memory = new GuardedMemory()) {
        Table table = values.write(memory);
        for (int variant = 0; variant < 4; variant++) {
          List<KeyColumn> keys =
              List.of(
                  new KeyColumn(0, type.kind, variant % 2 == 1, variant / 2 == 1),
                  new KeyColumn(1, type.kind, false, false));
          Comparator<Integer> expected = values.comparator(keys);
          for (int pair = 0; pair < ROWS * ROWS; pair++) {
            assertEquals(
                Integer.signum(expected.compare(pair / ROWS, pair % ROWS)),
                Integer.signum(RowOrder.compare(keys, table, pair / ROWS, table, pair % ROWS)));
          }
        }
      }
    }
  }
}
