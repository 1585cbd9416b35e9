package dev.varve.internal.storage;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Keeps what was read from storage, up to a number of bytes. When it is full, it evicts the least recently used. */
public final class MemoryCache {
    /** Version files, manifest lists and manifests. */
    static final MemoryCache METADATA = withShareOfHeap(8);

    /** The footers, page indexes, bloom filters and bitmaps of remote files. */
    public static final MemoryCache INDEXES = withShareOfHeap(32);

    public static final MemoryCache NONE = new MemoryCache(0);

    private static final int KEY_BYTES = 500;

    private record Entry(Object value, long bytes) {}

    private final long capacity;
    private final Map<Object, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    MemoryCache(long capacity) {
        this.capacity = capacity;
    }

    /**
     * The value kept under {@code key}, or else the one that {@code load} gives. Loads run outside the lock.
     *
     * @param weigh estimates the bytes that the value takes
     */
    public <T> T get(Object key, Supplier<T> load, ToLongFunction<T> weigh) {
        return this.<T>find(key).orElseGet(() -> {
            T loaded = load.get();
            put(key, loaded, weigh.applyAsLong(loaded));
            return loaded;
        });
    }

    /** The caller must ask for the type that is kept under such a key. */
    @SuppressWarnings("unchecked")
    public synchronized <T> Optional<T> find(Object key) {
        return Optional.ofNullable(entries.get(key)).map(entry -> (T) entry.value());
    }

    synchronized void put(Object key, Object value, long valueBytes) {
        remove(key);
        if (valueBytes + KEY_BYTES <= capacity) {
            entries.put(key, new Entry(value, valueBytes + KEY_BYTES));
            bytes += valueBytes + KEY_BYTES;
        }
        for (Iterator<Entry> oldest = entries.values().iterator(); bytes > capacity; ) {
            bytes -= oldest.next().bytes();
            oldest.remove();
        }
    }

    synchronized void remove(Object key) {
        Entry removed = entries.remove(key);
        bytes -= removed == null ? 0 : removed.bytes();
    }

    private static MemoryCache withShareOfHeap(int divisor) {
        return new MemoryCache(Math.min(Runtime.getRuntime().maxMemory(), 8L << 30) / divisor);
    }
}
