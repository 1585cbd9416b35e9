package dev.varve.internal.storage;

import java.util.ArrayDeque;
import java.util.Deque;

/** Uploads that go on while their writer does other work. Starting one waits if too much is being uploaded already. */
public final class PendingWrites {
    private static final long MAX_BYTES = 32 << 20;

    private record Upload(Pending<Boolean> done, long bytes) {}

    private final Deque<Upload> uploads = new ArrayDeque<>();
    private long bytes;

    public void start(long size, Runnable upload) {
        uploads.add(new Upload(
                Pending.start(() -> {
                    upload.run();
                    return true;
                }),
                size));
        bytes += size;
        while (uploads.size() > ParallelReads.AT_ONCE || (uploads.size() > 1 && bytes > MAX_BYTES)) {
            awaitOldest();
        }
    }

    /** Returns once every upload has succeeded, and fails if one of them failed. */
    public void await() {
        while (!uploads.isEmpty()) {
            awaitOldest();
        }
    }

    /** Waits until no upload is running, so that none can create its file after the caller has deleted it. */
    public void awaitEnd() {
        uploads.forEach(upload -> upload.done().awaitEnd());
        uploads.clear();
        bytes = 0;
    }

    private void awaitOldest() {
        uploads.element().done().get();
        bytes -= uploads.remove().bytes();
    }
}
