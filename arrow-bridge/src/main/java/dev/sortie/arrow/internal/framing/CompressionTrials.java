package dev.sortie.arrow.internal.framing;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Skips compression that does not pay, for a series of like blocks or columns. Now and then a trial
 * picks a method, or none, and the pick holds until the next.
 *
 * @param <M> a method of compression
 */
public final class CompressionTrials<M> {
  /** What an attempt returns if its method cannot take these bytes. It brings on a trial. */
  public static final int UNFIT = Integer.MAX_VALUE;

  private final int blocksBetweenTrials;
  private @Nullable M picked;
  private int untilNextTrial;

  public CompressionTrials(int blocksBetweenTrials) {
    this.blocksBetweenTrials = blocksBetweenTrials;
  }

  /**
   * Returns the method of the last attempt, or null if the bytes are better as they are.
   *
   * @param worstRatio what a method must shrink the bytes to, or the result of a quicker one
   * @param methods the quickest first
   * @param attempt compresses the bytes, and returns how many they then are
   */
  public @Nullable M compress(
      int length, double worstRatio, Supplier<List<M>> methods, ToIntFunction<M> attempt) {
    if (untilNextTrial-- <= 0) {
      untilNextTrial = blocksBetweenTrials;
      return pick(length, worstRatio, methods.get(), attempt);
    }
    int stored = picked == null ? length : attempt.applyAsInt(picked);
    untilNextTrial = stored == UNFIT ? 0 : untilNextTrial;
    return stored < length ? picked : null;
  }

  private @Nullable M pick(
      int length, double worstRatio, List<M> methods, ToIntFunction<M> attempt) {
    int best = -1;
    for (int i = 0, least = length; i < methods.size(); i++) {
      int stored = attempt.applyAsInt(methods.get(i));
      if (stored < worstRatio * least) {
        best = i;
        least = stored;
      }
    }
    picked = best < 0 ? null : methods.get(best);
    if (picked != null && best < methods.size() - 1) {
      var unused = attempt.applyAsInt(picked);
    }
    return picked;
  }
}
