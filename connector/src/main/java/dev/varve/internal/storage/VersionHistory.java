package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.types.Micros;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /** The oldest version that had not expired when the table was last looked up. */
    public long floor() {
        return log.recentFloor();
    }

    public TableVersion read(long number) {
        return readBatch(List.of(number)).get(0);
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

    /** The last version, up to the head, that was committed at or before a time. */
    public TableVersion asOf(long micros) {
        if (head.committedAt() <= micros) {
            return head;
        }
        TableVersion found = read(floor());
        if (found.committedAt() > micros) {
            throw found.version() > 0
                    ? store.expired("The version as of " + Micros.instant(micros), found.version())
                    : VarveException.of(
                            "VARVE_NO_SUCH_VERSION",
                            "The table at " + store.paths().root() + " did not exist at " + Micros.instant(micros)
                                    + ".",
                            "Choose a time from " + Micros.instant(found.committedAt()) + " on.");
        }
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
        Map<Long, VersionLog.Stored> found = new HashMap<>(Map.of(head.version(), new VersionLog.Stored(head, 0)));
        numbers.forEach(number -> MemoryCache.METADATA
                .<VersionLog.Stored>find(List.of(key, number))
                .ifPresent(cached -> found.put(number, cached)));
        List<Long> unread = numbers.stream()
                .filter(number -> number >= 0 && !found.containsKey(number))
                .toList();
        ParallelReads.forEach(
                unread, log::stored, (number, stored) -> stored.ifPresent(present -> found.put(number, present)));
        long floor = unread.isEmpty() ? floor() : log.floor();
        List<TableVersion> versions = new ArrayList<>();
        for (long number : numbers) {
            Optional<VersionLog.Stored> kept =
                    Optional.ofNullable(found.get(number)).filter(unused -> number >= floor);
            kept.filter(stored ->
                            number < head.version() && stored.version().uuid().equals(head.uuid()))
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
