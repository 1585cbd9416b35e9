package dev.varve.internal.storage;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Reads many files side by side, and passes the results to the caller in order. */
public final class ParallelReads {
    /** The most reads of one caller that are running, or finished but not yet used. */
    public static final int AT_ONCE = 32;

    private ParallelReads() {}

    /** Runs {@code read} on any thread, and {@code use} on the caller's. */
    public static <S, T> void forEach(List<S> sources, Function<S, T> read, BiConsumer<S, T> use) {
        if (sources.size() == 1) {
            use.accept(sources.get(0), read.apply(sources.get(0)));
            return;
        }
        Deque<Pending<T>> pending = new ArrayDeque<>();
        Iterator<S> unread = sources.iterator();
        try {
            for (S source : sources) {
                while (unread.hasNext() && pending.size() < AT_ONCE) {
                    S next = unread.next();
                    pending.add(Pending.start(() -> read.apply(next)));
                }
                use.accept(source, pending.element().get());
                pending.remove();
            }
        } finally {
            pending.forEach(Pending::cancel);
        }
    }

    public static <S, T> List<T> map(List<S> sources, Function<S, T> read) {
        List<T> results = new ArrayList<>();
        forEach(sources, read, (source, result) -> results.add(result));
        return results;
    }
}
