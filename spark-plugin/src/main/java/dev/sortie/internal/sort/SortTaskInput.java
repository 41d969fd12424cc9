package dev.sortie.internal.sort;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.arrow.internal.external.BlockSequencer;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.RowSourceIterator;
import scala.collection.Iterator;

/** One partition for a sort to read. */
sealed interface SortTaskInput {
  /** Any input can be read as Spark's. */
  InputCursor cursor(OperatorContext context, RowLayout layout);

  /** Rows or columnar batches. */
  record Items(InputCursor items) implements SortTaskInput {
    @Override
    public InputCursor cursor(OperatorContext context, RowLayout layout) {
      return items;
    }
  }

  /**
   * An exchange's blocks.
   *
   * @param inRanges whether their partitions are ranges of the sort's leading keys
   */
  record Blocks(Iterator<TaggedBlock> blocks, boolean inRanges) implements SortTaskInput {
    BlockSequencer collectWhileTheyFit(
        OperatorContext context, RowLayout layout, boolean byPartition) {
      BlockSequencer ordered =
          new BlockSequencer(context.store(), layout.schema().withoutKeys(), byPartition);
      ordered.addWhileTheyFit(Scala.javaIterator(blocks));
      return ordered;
    }

    static InputCursor rowsOf(BlockSequencer ordered, RowLayout layout) {
      return OperatorInput.cursor(new RowSourceIterator(layout.fields(), () -> ordered));
    }

    @Override
    public InputCursor cursor(OperatorContext context, RowLayout layout) {
      BlockSequencer ordered =
          new BlockSequencer(context.store(), layout.schema().withoutKeys(), inRanges);
      while (blocks.hasNext()) {
        ordered.add(blocks.next());
      }
      return rowsOf(ordered, layout);
    }
  }
}
