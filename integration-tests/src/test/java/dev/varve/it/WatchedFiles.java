package dev.varve.it;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system, with a hook before and after each call and a count of open streams. */
public class WatchedFiles extends RawLocalFileSystem {
    interface Hook {
        void at(String call, String path, boolean done) throws IOException;
    }

    /** What Hadoop expects to find behind {@code file:}. */
    public static final class Mount extends LocalFileSystem {
        public Mount() {
            super(new WatchedFiles());
        }
    }

    /** The same files under the scheme {@code far:}, which Varve treats as remote storage. */
    public static final class Far extends WatchedFiles {
        static final String PREFIX = "far:";

        @Override
        public URI getUri() {
            return URI.create(PREFIX + "///");
        }

        @Override
        public String getScheme() {
            return "far";
        }
    }

    private interface Call<T> {
        T run() throws IOException;
    }

    static final AtomicInteger OPEN = new AtomicInteger();
    static final AtomicInteger MOST_OPEN = new AtomicInteger();
    private static final ThreadLocal<Boolean> INSIDE = ThreadLocal.withInitial(() -> false);
    private static volatile Hook hook = (call, path, done) -> {};

    /** Hadoop caches one local file system. An earlier test, such as one of HDFS, may have put a plain one there. */
    static void install(Configuration settings) throws IOException {
        FileSystem cached = FileSystem.getLocal(settings);
        if (!(cached instanceof Mount)) {
            cached.close();
            FileSystem.getLocal(settings);
        }
    }

    static void with(Hook temporary, Runnable action) {
        Hook usual = hook;
        hook = temporary;
        try {
            action.run();
        } finally {
            hook = usual;
        }
    }

    /** The calls that an action makes, each as its name and path. */
    static List<String> calls(Runnable action) {
        List<String> calls = new CopyOnWriteArrayList<>();
        with(
                (call, path, done) -> {
                    if (!done) {
                        calls.add(call + " " + path);
                    }
                },
                action);
        return calls;
    }

    @Override
    public String getScheme() {
        return "file";
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        FSDataInputStream stream = watch("open", path, () -> super.open(path, bufferSize));
        Runnable closed = opened();
        return new FSDataInputStream(stream.getWrappedStream()) {
            @Override
            public void readFully(long position, byte[] buffer, int offset, int length) throws IOException {
                watch("read", path, () -> {
                    super.readFully(position, buffer, offset, length);
                    return true;
                });
            }

            @Override
            public void close() throws IOException {
                closed.run();
                super.close();
            }
        };
    }

    @Override
    public FSDataOutputStream create(
            Path path,
            boolean overwrite,
            int bufferSize,
            short replication,
            long blockSize,
            org.apache.hadoop.util.Progressable progress)
            throws IOException {
        FSDataOutputStream stream = watch(
                "create", path, () -> super.create(path, overwrite, bufferSize, replication, blockSize, progress));
        Runnable closed = opened();
        // A plain filter hides the stream's ability to sync, which tests have no time for.
        return new FSDataOutputStream(new BufferedOutputStream(stream), null) {
            @Override
            public void close() throws IOException {
                closed.run();
                super.close();
                watch("close", path, () -> true);
            }
        };
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
        return watch("list", path, () -> super.listStatus(path));
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return watch("exists", path, () -> super.exists(path));
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        return watch("delete", path, () -> super.delete(path, recursive));
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        return watch("rename", from, () -> super.rename(from, to));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        return watch("status", path, () -> super.getFileStatus(path));
    }

    /** Hadoop would start a process for each file. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    private static Runnable opened() {
        MOST_OPEN.accumulateAndGet(OPEN.incrementAndGet(), Math::max);
        AtomicBoolean open = new AtomicBoolean(true);
        return () -> OPEN.addAndGet(open.getAndSet(false) ? -1 : 0);
    }

    private static <T> T watch(String name, Path path, Call<T> call) throws IOException {
        if (INSIDE.get()) {
            return call.run();
        }
        hook.at(name, path.toUri().getPath(), false);
        T result;
        INSIDE.set(true);
        try {
            result = call.run();
        } finally {
            INSIDE.set(false);
        }
        try {
            hook.at(name, path.toUri().getPath(), true);
        } catch (IOException e) {
            if (result instanceof Closeable stream) {
                stream.close();
            }
            throw e;
        }
        return result;
    }

    /** Lets the hook see a file that another file system is about to create. */
    static void beforeCreate(Path path) throws IOException {
        hook.at("create", path.toUri().getPath(), false);
    }
}
