package dev.varve.internal.storage;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Caches decoded manifests and manifest lists, which never change. When it is full, it evicts the least recently used.
 */
final class MetadataCache {
    static final MetadataCache SHARED =
            new MetadataCache(Math.min(Runtime.getRuntime().maxMemory() / 8, 1L << 30));
    static final MetadataCache NONE = new MetadataCache(0);

    private record Entry(List<?> items, long bytes) {}

    private final long capacity;
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    MetadataCache(long capacity) {
        this.capacity = capacity;
    }

    /**
     * The items kept under {@code key}, or else those that {@code load} gives. Loads run outside the lock.
     *
     * @param weigh estimates the bytes that the items take
     */
    @SuppressWarnings("unchecked")
    <T> List<T> get(Object key, Supplier<List<T>> load, ToLongFunction<List<T>> weigh) {
        synchronized (this) {
            Entry found = entries.get(key);
            if (found != null) {
                return (List<T>) found.items();
            }
        }
        List<T> items = load.get();
        put(key, new Entry(items, weigh.applyAsLong(items)));
        return items;
    }

    private synchronized void put(Object key, Entry loaded) {
        if (loaded.bytes() > capacity || entries.putIfAbsent(key, loaded) != null) {
            return;
        }
        bytes += loaded.bytes();
        for (Iterator<Entry> oldest = entries.values().iterator(); bytes > capacity; ) {
            bytes -= oldest.next().bytes();
            oldest.remove();
        }
    }
}
