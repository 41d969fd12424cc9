package dev.sortie.command.internal.pipelines;

import java.util.List;
import java.util.Locale;

/**
 * What a pipeline job does to its table {@code t}, in one or more variants. {@code :key} is a sort
 * key, {@code :group} a column with few or many rows to a value, and {@code :text} a string.
 */
enum PipelineStep {
  SORTED("SELECT * FROM t ORDER BY :key"),
  FILTERED(
      "SELECT *, upper(:text) shout FROM t WHERE amount > 1500 ORDER BY :key",
      "SELECT *, amount * 2 twice FROM t WHERE amount < 2500 ORDER BY :key"),
  PARTITIONED("SELECT * FROM t"),
  REBALANCED(
      "SELECT /*+ REPARTITION(day) */ * FROM t",
      "SELECT * FROM t DISTRIBUTE BY day SORT BY day, :key"),
  CLUSTERED(
      "SELECT * FROM t DISTRIBUTE BY owner SORT BY owner, ts", "SELECT * FROM t CLUSTER BY item"),
  LOCAL("SELECT * FROM t SORT BY :key"),
  SESSIONS(
      "SELECT *, lag(ts) OVER w previous, sum(amount) OVER w spent FROM t"
          + " WINDOW w AS (PARTITION BY owner ORDER BY ts, id)",
      "SELECT *, row_number() OVER (PARTITION BY :group ORDER BY ts, id) n FROM t",
      "SELECT *, count(*) OVER w n, max(ts) OVER w latest FROM t WINDOW w AS (PARTITION BY owner)"),
  MOVING(
      "SELECT *, sum(amount) OVER w spent, min(amount) OVER w least FROM t"
          + " WINDOW w AS (PARTITION BY pmod(owner, 300) ORDER BY ts, id ROWS 12 PRECEDING)",
      "SELECT id, owner, sum(item) OVER w total, max(amount) OVER w most FROM t"
          + " WINDOW w AS (PARTITION BY pmod(owner, 900) ORDER BY ts, id ROWS 40 PRECEDING)"),
  LATEST(
      "SELECT * EXCEPT (n) FROM (SELECT *, row_number() OVER (PARTITION BY :group"
          + " ORDER BY ts DESC, id) n FROM t) WHERE n = 1",
      "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY :group ORDER BY amount DESC) n FROM t)"
          + " WHERE n <= 3"),
  DISTINCT("SELECT * FROM t"),
  PICKED("SELECT r.* FROM (SELECT max_by(struct(*), ts) r FROM t GROUP BY :group)"),
  JOINED(
      "SELECT /*+ MERGE(b) */ t.*, b.amount other FROM t JOIN t b ON t.id = b.id",
      "SELECT /*+ MERGE(b) */ t.*, b.ts seen FROM t LEFT JOIN (SELECT item, ts FROM t"
          + " WHERE amount < 800) b ON t.item = b.item"),
  REPORT(
      "SELECT /*+ MERGE(b) */ t.owner, count(*) n, sum(b.amount) spent, max(t.ts) latest FROM t"
          + " JOIN t b ON t.item = b.item GROUP BY t.owner",
      "SELECT item, count(*) n, sum(amount) spent FROM t GROUP BY item ORDER BY spent DESC, item"),
  GROUPED(
      "SELECT :group, count(*) n, sum(amount) spent, max(ts) latest FROM t GROUP BY :group",
      "SELECT owner, median(amount) typical FROM t GROUP BY owner",
      "SELECT *, length(:text) size FROM t WHERE amount > 1000"),
  TOP(
      "SELECT * FROM t ORDER BY amount DESC, id LIMIT 500",
      "SELECT * FROM t ORDER BY :key LIMIT 10000"),
  PARSED(
      "SELECT *, regexp_extract(:text, '([0-9]+)[^0-9]*$', 1) number,"
          + " regexp_replace(:text, '[aeiou1-4]', '_') masked FROM t ORDER BY :key",
      "SELECT *, sha2(concat(:text, id), 256) digest, date_format(ts, 'yyyy-MM-dd HH') hour"
          + " FROM t DISTRIBUTE BY owner SORT BY owner, ts"),
  SCORED(
      "SELECT *, score(id) score FROM t ORDER BY :key",
      "SELECT *, score(rank() OVER (PARTITION BY owner ORDER BY ts) + id) score FROM t",
      "SELECT *, score(id) score FROM t SORT BY :key"),
  INGESTED(
      "SELECT * FROM t ORDER BY :key",
      "SELECT * FROM t SORT BY :key",
      "SELECT *, lead(ts) OVER (PARTITION BY owner ORDER BY ts, id) next FROM t"),
  /** Sortie takes only the sorts of these. */
  OTHER(
      "SELECT *, stddev(amount) OVER (PARTITION BY owner) spread FROM t",
      "SELECT :group, max(:text) last, count(*) n, sum(amount) spent FROM t GROUP BY :group"),
  RANKED(
      "SELECT id, item, amount, rank() OVER (ORDER BY amount DESC) n FROM t",
      "SELECT id, ts, amount FROM t ORDER BY :key");

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  final List<String> variants;

  PipelineStep(String... variants) {
    this.variants = List.of(variants);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  int position() {
    return List.of(values()).indexOf(this);
  }

  boolean writesFolders() {
    return this == PARTITIONED || this == REBALANCED;
  }
}
