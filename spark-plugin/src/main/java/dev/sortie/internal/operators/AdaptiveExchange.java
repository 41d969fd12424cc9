package dev.sortie.internal.operators;

import dev.sortie.internal.compat.Shuffles;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import scala.Option;
import scala.concurrent.Promise;

/**
 * The fields of Spark's {@code ShuffleExchangeLike} trait, which Scala would generate. The trait's
 * default methods only compute its lazy values: unless they are kept, a query hangs.
 */
public abstract class AdaptiveExchange extends Exchange implements ShuffleExchangeLike {
  private static final long serialVersionUID = 1L;

  private final Lazy<Promise<MapOutputStatistics>> promise = new Lazy<>();
  private final Lazy<java.util.concurrent.Future<Object>> trigger = new Lazy<>();
  private transient AtomicReference<Option<FutureAction<MapOutputStatistics>>> action =
      new AtomicReference<>(Option.empty());
  private transient boolean cancelled;

  @Override
  public Promise<MapOutputStatistics>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$promise() {
    return promise.get(Promise::apply);
  }

  @Override
  @SuppressWarnings("unchecked")
  public java.util.concurrent.Future<Object>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture() {
    return trigger.get(() -> (java.util.concurrent.Future<Object>) Shuffles.triggerFuture(this));
  }

  @Override
  public AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction() {
    return action;
  }

  @Override
  public void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$_setter_$futureAction_$eq(
      AtomicReference<Option<FutureAction<MapOutputStatistics>>> value) {
    action = value;
  }

  @Override
  public boolean org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled() {
    return cancelled;
  }

  @Override
  public void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled_$eq(
      boolean value) {
    cancelled = value;
  }
}
