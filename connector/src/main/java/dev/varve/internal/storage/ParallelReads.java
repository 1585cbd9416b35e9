package dev.varve.internal.storage;

import dev.varve.VarveException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Reads files on a shared thread pool and passes the results to the caller in order. It reads only a limited number of
 * files ahead.
 */
public final class ParallelReads {
    private static final int THREADS =
            Math.min(32, Math.max(8, Runtime.getRuntime().availableProcessors()));
    private static final ExecutorService POOL = pool();

    private ParallelReads() {}

    /** Runs {@code read} on any thread, and {@code use} on the caller's. */
    public static <S, T> void forEach(List<S> sources, Function<S, T> read, BiConsumer<S, T> use) {
        if (sources.size() == 1) {
            use.accept(sources.get(0), read.apply(sources.get(0)));
            return;
        }
        Deque<Future<T>> pending = new ArrayDeque<>();
        Iterator<S> unread = sources.iterator();
        try {
            for (S source : sources) {
                while (unread.hasNext() && pending.size() < 2 * THREADS) {
                    S next = unread.next();
                    pending.add(POOL.submit(() -> read.apply(next)));
                }
                use.accept(source, await(pending.remove()));
            }
        } finally {
            pending.forEach(future -> future.cancel(false));
        }
    }

    private static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw VarveException.of(
                    "VARVE_INTERRUPTED",
                    "Reading the table's metadata was interrupted.",
                    "Run the statement again.",
                    e);
        }
    }

    private static ExecutorService pool() {
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = new Thread(null, task, "varve-metadata", 0, false);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
