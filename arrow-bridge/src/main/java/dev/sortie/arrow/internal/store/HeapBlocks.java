package dev.sortie.arrow.internal.store;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.block.Block;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that a {@link BlockStore} has on the heap. The store's lock guards it.
 *
 * <p>The first blocks are loose, in arrays of their own, so that a small sort takes little. Later
 * ones go into shared pages. A heap full of small arrays leaves the collector no room to copy them
 * to, and each that it has promoted stays as garbage long after it is freed.
 */
final class HeapBlocks {
  /** What a page costs beyond its array. */
  private static final long PAGE_OVERHEAD_BYTES = 144;

  /** G1 gives an array from this size up whole regions, which can double a loose block's cost. */
  private static final long HUGE_ARRAY_BYTES = 500 << 10;

  private static final long RUN_INPUT_RANK = Long.MIN_VALUE / 2;

  private final PagePool pool;

  /** A larger block stays loose, and a page with this much free is filled again. */
  private final int quarterPage;

  private final Set<Page> pages =
      new TreeSet<>(Comparator.<Page>comparingLong(page -> page.spillRank).reversed());
  private final PageSet lasting = new PageSet(0);
  private final PageSet runInput = new PageSet(RUN_INPUT_RANK);
  private final PageSet loaded = new PageSet(Long.MIN_VALUE);
  private long bytes;
  private long lastingBytes;
  private long looseBytesSoFar;

  /** Pages for blocks of like lifetime. The one that is being filled is kept even when empty. */
  private static final class PageSet {
    final Set<Page> sparse = new LinkedHashSet<>();
    long lastRank;
    @Nullable Page open;

    PageSet(long firstRank) {
      lastRank = firstRank;
    }
  }

  HeapBlocks(PagePool pool) {
    this.pool = pool;
    quarterPage = pool.pageBytes / 4;
  }

  int pageBytes() {
    return pool.pageBytes;
  }

  /** The heap that the pages take, however full they are. */
  long bytes() {
    return bytes;
  }

  /**
   * Finds a place for a block, which the caller then writes. A run's input spills after all others.
   */
  Page add(StoredBlock block, boolean isRunInput) {
    lastingBytes += isRunInput ? 0 : block.length;
    return add(block, isRunInput ? runInput : lasting);
  }

  /** Of the blocks that are no run's input. */
  long lastingBytes() {
    return lastingBytes;
  }

  /** Finds a place for a copy of a block, which lasts as long as the page is pinned. */
  Page pinRoomFor(StoredBlock copy) {
    Page page = add(copy, loaded);
    pin(page);
    page.remove(copy);
    return page;
  }

  private Page add(StoredBlock block, PageSet set) {
    Page page = set.open;
    if (block.length > quarterPage || (page == null && looseBytesSoFar < pool.looseBytes)) {
      looseBytesSoFar += block.length;
      page = Page.loose(block, ++set.lastRank);
      hold(page);
      return page;
    }
    if (page != null && page.liveBytes() == 0 && page.pins == 0) {
      // Its start is the likeliest to be in the cache.
      page.compact();
    }
    if (page == null || !page.hasRoomFor(block)) {
      page = openAnother(set);
    }
    page.place(block);
    return page;
  }

  void pin(Page page) {
    page.pins++;
    setOf(page).sparse.remove(page);
  }

  void unpin(Page page) {
    if (--page.pins == 0 && page != setOf(page).open) {
      settle(page);
    }
  }

  private Page openAnother(PageSet set) {
    Page full = set.open;
    set.open = null;
    if (full != null) {
      settle(full);
    }
    Page page;
    if (set.sparse.isEmpty()) {
      page = Page.shared(pool.take(), ++set.lastRank);
      hold(page);
    } else {
      page = set.sparse.iterator().next();
      set.sparse.remove(page);
      page.compact();
    }
    set.open = page;
    return page;
  }

  void remove(StoredBlock block) {
    Page page = requireNonNull(block.page);
    lastingBytes -= setOf(page) == lasting ? block.length : 0;
    page.remove(block);
    if (page != setOf(page).open) {
      settle(page);
    }
  }

  private void settle(Page closed) {
    if (closed.pins > 0) {
      return;
    }
    if (closed.liveBytes() == 0) {
      drop(closed);
    } else if (closed.shared
        && pool.pageBytes - closed.liveBytes() >= quarterPage + Block.SLACK_BYTES) {
      setOf(closed).sparse.add(closed);
    }
  }

  /** Gives up the pages that hold nothing, and returns the bytes that they took. */
  long dropEmpty() {
    long before = bytes;
    for (PageSet set : List.of(lasting, runInput, loaded)) {
      if (set.open != null && set.open.liveBytes() == 0 && set.open.pins == 0) {
        drop(set.open);
      }
    }
    return before - bytes;
  }

  /** The pages that spill first, with that many bytes of blocks if there are, oldest first. */
  List<Page> newest(long wantedBytes, boolean runInputToo) {
    List<Page> chosen = new ArrayList<>();
    for (var each = pages.iterator(); wantedBytes > 0 && each.hasNext(); ) {
      Page page = each.next();
      if (!runInputToo && setOf(page) != lasting) {
        break;
      }
      if (page.pins == 0) {
        chosen.add(page);
        wantedBytes -= page.shared ? page.liveBytes() : cost(page);
      }
    }
    Collections.reverse(chosen);
    return chosen;
  }

  /** Removes a page with all its blocks. */
  void drop(Page page) {
    lastingBytes -= setOf(page) == lasting ? page.liveBytes() : 0;
    page.liveBlocks().forEach(page::remove);
    pages.remove(page);
    bytes -= cost(page);
    if (page.shared) {
      PageSet set = setOf(page);
      set.sparse.remove(page);
      set.open = set.open == page ? null : set.open;
      // A thread that outlives its task may still be reading a pinned one.
      if (page.pins == 0) {
        pool.give(page.bytes);
      }
    }
  }

  void clear() {
    List.copyOf(pages).forEach(this::drop);
  }

  private void hold(Page page) {
    pages.add(page);
    bytes += cost(page);
  }

  private PageSet setOf(Page page) {
    return page.spillRank > 0 ? lasting : page.spillRank > RUN_INPUT_RANK ? runInput : loaded;
  }

  private static long cost(Page page) {
    long length = page.bytes.length;
    return PAGE_OVERHEAD_BYTES + (page.shared || length < HUGE_ARRAY_BYTES ? length : 2 * length);
  }
}
