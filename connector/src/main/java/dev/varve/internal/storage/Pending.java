package dev.varve.internal.storage;

import dev.varve.internal.errors.ErrorKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.PrivilegedAction;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * A call to storage whose result is needed later. It runs on a shared pool of threads, as the Hadoop user who started
 * it. If the pool is full and no thread has taken the call up when its result is needed, the thread that needs it
 * runs it. So a full pool slows nobody down, and such calls may wait for one another.
 */
public final class Pending<T> {
    private static final int THREADS =
            Math.max(64, Math.min(256, 4 * Runtime.getRuntime().availableProcessors()));
    private static final Executor POOL = pool();

    /** The calls that are running in the pool or waiting for it. */
    private static final AtomicInteger IN_POOL = new AtomicInteger();

    private final FutureTask<T> task;

    /** Whether a thread is sure to take the call up. The caller then only waits, which an interrupt can always end. */
    private final boolean hasThread;

    private Pending(Supplier<T> call, boolean hasThread) {
        this.hasThread = hasThread;
        task = new FutureTask<>(call::get);
    }

    public static <T> Pending<T> start(Supplier<T> call) {
        Pending<T> pending = new Pending<>(asCaller(call), IN_POOL.incrementAndGet() <= THREADS);
        POOL.execute(() -> {
            pending.task.run();
            IN_POOL.decrementAndGet();
        });
        return pending;
    }

    /** A call that runs only when its result is needed. For a local disk, that is faster than using another thread. */
    static <T> Pending<T> whenNeeded(Supplier<T> call) {
        return new Pending<>(call, false);
    }

    /** Runs a call on another thread and waits for it, so that interrupting this thread cannot disturb the call. */
    static <T> T withoutInterrupts(Supplier<T> call) {
        Pending<T> pending = new Pending<>(asCaller(call), true);
        CompletableFuture.runAsync(pending.task, task -> newThread(task).start())
                .join();
        return pending.get();
    }

    /** Waits for the result, and throws what the call threw. */
    public T get() {
        if (!hasThread) {
            task.run();
        }
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ErrorKind.INTERRUPTED.error("The wait for storage was interrupted.", "Run the statement again.", e);
        }
    }

    /** Waits until the call has ended, whatever its outcome. It gives up if this thread is interrupted. */
    public void awaitEnd() {
        try {
            get();
        } catch (RuntimeException | Error ignored) {
            // The caller is cleaning up after another failure, which is the one to report.
        }
    }

    /** Drops the call, and interrupts it if it is running. */
    public void cancel() {
        task.cancel(true);
    }

    private static <T> Supplier<T> asCaller(Supplier<T> call) {
        UserGroupInformation user;
        try {
            user = UserGroupInformation.getCurrentUser();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return () -> {
            ClassLoader usual = Thread.currentThread().getContextClassLoader();
            Thread.currentThread().setContextClassLoader(loader);
            try {
                return user.doAs((PrivilegedAction<T>) call::get);
            } finally {
                Thread.currentThread().setContextClassLoader(usual);
            }
        };
    }

    private static Executor pool() {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Pending::newThread);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(null, work, "varve-io", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(Pending.class.getClassLoader());
        return thread;
    }
}
