package dev.varve.internal.storage;

import dev.varve.internal.metadata.TableVersion;
import org.jspecify.annotations.Nullable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Reads past versions of a table side by side, and caches them. A version file never changes, but its name may be used
 * again: the table may be dropped and made anew, or its folder put back from a backup. So the cache is used only after
 * storage has shown that it still holds the newest version from which the cache was filled.
 */
public final class VersionHistory {
    private static final int PROBES_AT_ONCE = 16;
    private static final int MAX_BATCH = 256;

    /** The versions that are cached under {@code key} all lead up to {@code head}. */
    private record CachedLine(TableVersion head, Object key) {}

    private final TableStore store;
    private final VersionLog log;
    private final TableVersion head;
    private @Nullable Object cacheKey;

    VersionHistory(TableStore store, VersionLog log, TableVersion head) {
        this.store = store;
        this.log = log;
        this.head = head;
    }

    public Stream<TableVersion> range(long first, long last) {
        return read(LongStream.rangeClosed(first, last).boxed().toList());
    }

    /**
     * The versions with these numbers, in the same order. They are read in batches of growing size as the stream is
     * consumed. A version that has expired or does not exist fails as in {@link TableStore#read}.
     */
    public Stream<TableVersion> read(List<Long> numbers) {
        List<List<Long>> batches = new ArrayList<>();
        for (int from = 0, size = 4; from < numbers.size(); from += size, size = Math.min(8 * size, MAX_BATCH)) {
            batches.add(numbers.subList(from, Math.min(numbers.size(), from + size)));
        }
        return batches.stream().flatMap(batch -> readBatch(batch).stream());
    }

    /** The last version committed at or before a time. {@code oldest} must be such a version. */
    TableVersion lastUpTo(long micros, TableVersion oldest) {
        TableVersion found = oldest;
        long tooLate = head.version();
        int probes = store.files().isRemote() ? PROBES_AT_ONCE : 1;
        while (tooLate - found.version() > 1) {
            long step = Math.max(1, (tooLate - found.version()) / (probes + 1));
            List<Long> numbers = new ArrayList<>();
            for (long number = found.version() + step; number < tooLate && numbers.size() < probes; number += step) {
                numbers.add(number);
            }
            for (TableVersion probe : readBatch(numbers)) {
                if (probe.committedAt() > micros) {
                    tooLate = probe.version();
                    break;
                }
                found = probe;
            }
        }
        return found;
    }

    /** The floor is read last, because a stalled writer may have created a file for a version that has expired. */
    private List<TableVersion> readBatch(List<Long> numbers) {
        Object key = cacheKey();
        List<Optional<VersionLog.Stored>> found = ParallelReads.map(
                numbers,
                number -> number == head.version()
                        ? Optional.of(new VersionLog.Stored(head, 0))
                        : MemoryCache.METADATA
                                .<VersionLog.Stored>find(List.of(key, number))
                                .or(() -> number < 0 ? Optional.empty() : log.stored(number)));
        long floor = log.floor();
        List<TableVersion> versions = new ArrayList<>();
        for (int i = 0; i < numbers.size(); i++) {
            long number = numbers.get(i);
            Optional<VersionLog.Stored> kept = found.get(i).filter(unused -> number >= floor);
            kept.filter(stored -> number < head.version() && stored.version().uuid().equals(head.uuid()))
                    .ifPresent(stored -> MemoryCache.METADATA.put(List.of(key, number), stored, stored.heapBytes()));
            versions.add(kept.map(VersionLog.Stored::version).orElseGet(() -> store.read(number)));
        }
        return versions;
    }

    private Object cacheKey() {
        if (cacheKey == null) {
            List<Object> table = List.of(store.paths(), head.uuid());
            CachedLine line = MemoryCache.METADATA
                    .<CachedLine>find(table)
                    .filter(cached -> cached.head().commitUuid().equals(head.commitUuid())
                            || (cached.head().version() < head.version() && log.holds(cached.head())))
                    .map(cached -> new CachedLine(head, cached.key()))
                    .orElseGet(() -> new CachedLine(head, new Object()));
            MemoryCache.METADATA.put(table, line, 16 << 10);
            cacheKey = line.key();
        }
        return cacheKey;
    }
}
