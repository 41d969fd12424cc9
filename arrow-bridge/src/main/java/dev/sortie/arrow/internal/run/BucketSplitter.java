package dev.sortie.arrow.internal.run;

import static dev.sortie.arrow.internal.run.SpanBuckets.CHUNK_ROWS;
import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.run.BucketGrouper.SpanBounds;
import dev.sortie.arrow.internal.run.RunSorter.PartKind;
import dev.sortie.arrow.internal.run.RunSorter.RunPart;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a run into buckets, each an interval of its keys that fits the slab, so that it needs no
 * merge. Bounds come from a sample, and no row leaves its block. The span is the last key, so
 * buckets are even however many rows tie, and one that is still too large can be cut again. Only
 * rows that a {@link TieOrder} must order stay together, and those need no slab for it.
 */
final class BucketSplitter {
  /** A bucket that takes this much of the slab fits a second-level cache with its rows. */
  private static final long BUCKET_BYTES = 340 << 10;

  /** More, unless the slab demands them, leave too few rows of a bucket in each block. */
  private static final int USUAL_BUCKETS = 512;

  private static final int MAX_BUCKETS = 1000;
  private static final int SAMPLES_PER_BUCKET = 16;

  /** Where long keys leave room for only a small sample. */
  private static final int LEAST_SAMPLES_PER_BUCKET = 4;

  final RunBlocks run;
  private OperatorContext context;
  private RunSorter sorter;
  private final KeyReader keyReader;
  private final SplittableRandom random = new SplittableRandom(0);
  private final long allBinaryBytes;

  /** The first is a bucket of the second, and so on. */
  private final Deque<SpanBuckets> splits = new ArrayDeque<>();

  private boolean hasStarted;
  private @Nullable TiedBucket tied;

  BucketSplitter(
      OperatorContext context,
      RunSorter sorter,
      KeyReader keyReader,
      RunBlocks run,
      long binaryBytes) {
    this.context = context;
    this.sorter = sorter;
    this.keyReader = keyReader;
    this.run = run;
    allBinaryBytes = binaryBytes;
  }

  boolean hasTieOrder() {
    return sorter.comparator.ties() != null;
  }

  /** With a tie order, no bucket may be left. */
  void continueIn(OperatorContext other) {
    context = other;
    sorter = new RunSorter(other, other.newBackendCalls(), sorter.schema);
  }

  /** Sorts the next bucket that has rows. Returns null after the last. */
  @Nullable RunOrder sortNext(@Nullable GroupCut groups) {
    RunPart part = null;
    if (!hasStarted) {
      hasStarted = true;
      part = open(listAll(), allBinaryBytes, false);
    }
    while (part == null && (tied != null || !splits.isEmpty())) {
      if (tied != null) {
        part = tied.next();
        tied = part == null ? null : tied;
      } else if (splits.element().hasNext()) {
        boolean allTie = splits.element().doAllOfNextTie();
        List<long[]> spans = splits.element().next();
        part = open(spans, binaryBytes(spans), allTie);
      } else {
        splits.pop();
      }
    }
    return part == null ? null : sorter.orderPart(part, groups);
  }

  /** Returns the bucket if it has rows and fits, and otherwise arranges for its parts to follow. */
  private @Nullable RunPart open(List<long[]> spans, long binaryBytes, boolean allTie) {
    RunPart bucket = part(PartKind.BUCKET, spans, binaryBytes);
    if (fits(bucket, 1)) {
      return bucket.rows() == 0 ? null : bucket;
    }
    if (allTie) {
      tied = new TiedBucket(spans, bucket.rows());
    } else {
      SpanBounds bounds = pickBounds(spans, bucket);
      splits.push(
          new SpanBuckets(
              spans,
              new BucketGrouper(
                  context,
                  keyReader,
                  sorter.comparator.orderedKeys(),
                  run,
                  bounds,
                  splits.isEmpty())));
    }
    return null;
  }

  private boolean fits(RunPart part, int leastRows) {
    return part.rows() <= leastRows || sorter.limits.fitsSlab(part.rows(), part.binaryBytes());
  }

  /** Rows that the tie-breaker has ordered, given out in parts that fit. */
  private final class TiedBucket {
    private final IntToLongFunction spans;
    private final int[] order;
    private int next;
    private int step = CHUNK_ROWS;

    TiedBucket(List<long[]> chunks, int rows) {
      spans = row -> chunks.get(row / CHUNK_ROWS)[row % CHUNK_ROWS];
      context.store().reserve(8L * rows);
      order = requireNonNull(sorter.comparator.ties()).order(context.store(), run, spans, rows);
    }

    @Nullable RunPart next() {
      if (next == order.length) {
        context.store().reserve(-12L * order.length);
        return null;
      }
      RunPart part;
      do {
        int end = Math.min(order.length, next + step);
        List<long[]> some = List.of(Arrays.stream(order, next, end).mapToLong(spans).toArray());
        part = part(PartKind.SORTED, some, binaryBytes(some));
        step = fits(part, 1) ? Math.min(CHUNK_ROWS, step + step / 8 + 1) : part.rows() / 2;
      } while (!fits(part, 1));
      next += part.rows();
      return part;
    }
  }

  private List<long[]> listAll() {
    List<long[]> chunks = new ArrayList<>();
    for (int from = 0, to = 0; from < run.blocks.size(); from = to) {
      int rows = 0;
      while (to < run.blocks.size() && rows + run.blocks.get(to).rows() <= CHUNK_ROWS) {
        rows += run.blocks.get(to++).rows();
      }
      long address = context.claimSlab(8L * rows).address;
      sorter.list(run, from, to, address);
      long[] chunk = new long[rows];
      Memory.copyToArray(address, chunk, 0, 8L * rows);
      chunks.add(chunk);
    }
    return chunks;
  }

  private long binaryBytes(List<long[]> spans) {
    return spans.stream()
        .mapToLong(chunk -> keyReader.binaryBytes(run, chunk, 0, chunk.length))
        .sum();
  }

  private RunPart part(PartKind kind, List<long[]> spans, long binaryBytes) {
    return new RunPart(
        run,
        kind,
        spans.stream().mapToInt(chunk -> chunk.length).sum(),
        binaryBytes,
        to -> {
          for (long[] chunk : spans) {
            Memory.copyFromArray(chunk, 0, to, 8L * chunk.length);
            to += 8L * chunk.length;
          }
        });
  }

  /** The largest row of the sample is no bound, so no bucket has all the rows unless they tie. */
  private SpanBounds pickBounds(List<long[]> spans, RunPart whole) {
    long bytes = sorter.limits.slabBytes(whole.rows(), whole.binaryBytes());
    long needed = bytes / (context.memory().slabLimit() / 2) + 1;
    long wanted =
        Math.min(MAX_BUCKETS, Math.max(needed, Math.min(USUAL_BUCKETS, bytes / BUCKET_BYTES)));
    RunPart sample;
    int size = (int) Math.min(whole.rows(), wanted * SAMPLES_PER_BUCKET);
    do {
      List<long[]> drawn = List.of(draw(spans, whole.rows(), Math.max(2, size)));
      sample = part(PartKind.SAMPLE, drawn, binaryBytes(drawn));
      size = size * 2 / 3;
    } while (!fits(sample, 2));
    int count = sample.rows();
    int buckets = (int) Math.max(2, Math.min(wanted, count / LEAST_SAMPLES_PER_BUCKET));
    int[] places = IntStream.range(1, buckets).map(i -> i * count / buckets - 1).toArray();
    try (RunOrder ordered = sorter.orderPart(sample, null)) {
      long[] sorted = ordered.rows().copyOfRange(0, count);
      if (sorter.comparator.ties() != null) {
        return boundsAroundTies(ordered, sorted, places);
      }
      long[] rows = Arrays.stream(places).mapToLong(place -> sorted[place]).toArray();
      return new SpanBounds(rows, rows);
    }
  }

  /** No bound parts rows that tie, and a key that repeats in the sample has a bucket to itself. */
  private SpanBounds boundsAroundTies(RunOrder sample, long[] sorted, int[] places) {
    LongStream.Builder rows = LongStream.builder();
    LongStream.Builder lastSpans = LongStream.builder();
    for (int i = 0; i < places.length; i++) {
      if (i == 0 || !tie(sample, places[i - 1], places[i])) {
        if (tie(sample, places[i], places[i] + 1)) {
          rows.add(sorted[places[i]]);
          lastSpans.add(SpanBounds.NO_TIES);
        }
        rows.add(sorted[places[i]]);
        lastSpans.add(SpanBounds.ALL_TIES);
      }
    }
    return new SpanBounds(rows.build().toArray(), lastSpans.build().toArray());
  }

  private boolean tie(RunOrder sample, int place, int other) {
    int left = Memory.getInt(sample.order() + 4L * place);
    int right = Memory.getInt(sample.order() + 4L * other);
    return RowOrder.compare(
            sorter.comparator.orderedKeys(), sample.keys(), left, sample.keys(), right)
        == 0;
  }

  /** One span from each of so many equal stretches. */
  private long[] draw(List<long[]> spans, long rows, int size) {
    long[] sample = new long[size];
    long passed = 0;
    for (int i = 0, chunk = 0; i < size; i++) {
      long place = random.nextLong(rows * i / size, rows * (i + 1) / size);
      while (place - passed >= spans.get(chunk).length) {
        passed += spans.get(chunk++).length;
      }
      sample[i] = spans.get(chunk)[(int) (place - passed)];
    }
    return sample;
  }
}
