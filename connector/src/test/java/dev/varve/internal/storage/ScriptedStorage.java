package dev.varve.internal.storage;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * A Hadoop configuration whose file systems use the local disk, record every call, and let a test run code before or
 * after a call.
 */
public final class ScriptedStorage extends Configuration {
    /** The kinds of storage that commits tell apart. */
    public enum Kind {
        LOCAL("scripted"),
        HDFS("hdfs"),
        S3("conditional"),
        /** Azure with a hierarchical namespace, whose rename refuses an existing target. */
        ABFS("abfs"),
        /** Azure without it. */
        FLAT_ABFS("abfss"),
        /** Google's connector, which checks that a file is absent when it opens a stream and again when it closes it. */
        GCS("gs"),
        OTHER("plain");

        private final String scheme;

        Kind(String scheme) {
            this.scheme = scheme;
        }
    }

    /** A call such as {@code open metadata/3.json}, about to take effect or having done so. */
    @FunctionalInterface
    public interface Script {
        void at(String call, boolean done) throws IOException;
    }

    private interface Effect<T> {
        T run() throws IOException;
    }

    public final List<String> calls = Collections.synchronizedList(new ArrayList<>());
    public final AtomicLong bytesWritten = new AtomicLong();
    public final AtomicInteger openStreams = new AtomicInteger();
    public volatile Script script = (call, done) -> {};
    private final Kind kind;
    private final java.nio.file.Path root;

    public ScriptedStorage(Kind kind, java.nio.file.Path root) {
        super(false);
        this.kind = kind;
        this.root = root;
        setClass("fs." + kind.scheme + ".impl", Disk.class, FileSystem.class);
        setBoolean("fs." + kind.scheme + ".impl.disable.cache", true);
    }

    public TableStore store() {
        return TableStore.at(kind.scheme + ":" + root, this);
    }

    /** What Hadoop's local file system throws when a write finds no space. Its constructor is not public. */
    public static Error diskFull() {
        try {
            Constructor<FSError> constructor = FSError.class.getDeclaredConstructor(Throwable.class);
            constructor.setAccessible(true);
            return constructor.newInstance(new IOException("No space left on device"));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs {@code action} once, at the first call that matches. */
    public void once(String callPattern, boolean whenDone, Script action) {
        AtomicBoolean ran = new AtomicBoolean();
        script = (call, done) -> {
            if (done == whenDone && call.matches(callPattern) && !ran.getAndSet(true)) {
                action.at(call, done);
            }
        };
    }

    /** The call that makes a version visible. */
    public String publishing() {
        return switch (kind) {
            case LOCAL -> "link .*";
            case S3 -> "put .*";
            case GCS -> "write metadata/[0-9]+\\.json";
            case HDFS, ABFS, FLAT_ABFS, OTHER -> "rename .*";
        };
    }

    private <T> T call(String verb, Path path, Effect<T> effect) throws IOException {
        String name =
                root.relativize(java.nio.file.Path.of(path.toUri().getPath())).toString();
        String call = verb + " " + name.replaceAll("[0-9a-f-]{36}", "*");
        calls.add(call);
        script.at(call, false);
        T result = effect.run();
        script.at(call, true);
        return result;
    }

    /** Named as S3A's, which reports a failed precondition. */
    private static final class RemoteFileChangedException extends IOException {
        private static final long serialVersionUID = 1L;
    }

    /** The file system itself. */
    public static final class Disk extends FilterFileSystem {
        private final RawLocalFileSystem local = new RawLocalFileSystem() {
            @Override
            public URI getUri() {
                return uri == null ? super.getUri() : uri;
            }

            @Override
            public FSDataInputStream open(Path path, int bufferSize) throws IOException {
                return storage.call("open", path, () -> super.open(path, bufferSize));
            }
        };
        private ScriptedStorage storage;
        private URI uri;

        @Override
        public void initialize(URI name, Configuration conf) throws IOException {
            storage = (ScriptedStorage) conf;
            uri = URI.create(name.getScheme() + ":///");
            fs = local;
            local.initialize(name, conf);
        }

        /**
         * Hadoop does not see the creation of a hard link. The lookup of the target counts as the moment before it, and
         * the lookup of the folder as the moment after it.
         */
        @Override
        public FileSystem getRawFileSystem() {
            return storage.kind != Kind.LOCAL
                    ? null
                    : new RawLocalFileSystem() {
                        @Override
                        public File pathToFile(Path path) {
                            try {
                                if (!path.getName().endsWith(".tmp")) {
                                    storage.script.at(
                                            "link version", path.getName().equals("metadata"));
                                }
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                            return file(path).toFile();
                        }
                    };
        }

        @Override
        public boolean hasPathCapability(Path path, String capability) {
            return (storage.kind == Kind.S3 && capability.equals(ExclusiveCreate.CONDITIONAL_PUT))
                    || (storage.kind == Kind.ABFS && capability.equals(CommonPathCapabilities.FS_ACLS));
        }

        @Override
        public FSDataOutputStream create(
                Path path,
                FsPermission permission,
                boolean overwrite,
                int bufferSize,
                short replication,
                long blockSize,
                Progressable progress)
                throws IOException {
            if (storage.kind != Kind.GCS || overwrite) {
                return buffered("write", path, bytes -> () -> Files.write(file(path), bytes));
            } else if (Files.exists(file(path))) {
                throw new org.apache.hadoop.fs.FileAlreadyExistsException(path.toString());
            }
            return buffered("write", path, bytes -> () -> {
                // An interrupted upload stores the part that it has.
                byte[] stored = Thread.interrupted() ? Arrays.copyOf(bytes, bytes.length / 2) : bytes;
                return storeIfAbsent(path, stored, new IOException("412 Precondition Failed"));
            });
        }

        @Override
        public FSDataOutputStreamBuilder<?, ?> createFile(Path path) {
            return new Put(this, path);
        }

        @Override
        public boolean exists(Path path) throws IOException {
            return storage.call("exists", path, () -> Files.exists(file(path)));
        }

        @Override
        @SuppressWarnings("deprecation")
        public boolean isFile(Path path) throws IOException {
            return exists(path);
        }

        @Override
        @SuppressWarnings("deprecation")
        public boolean isDirectory(Path path) throws IOException {
            return storage.call("list", path, () -> Files.isDirectory(file(path)));
        }

        @Override
        public FileStatus[] listStatus(Path path) throws IOException {
            return storage.call("list", path, () -> local.listStatus(path));
        }

        @Override
        public boolean delete(Path path, boolean recursive) throws IOException {
            return storage.call(
                    "delete", path, () -> recursive ? local.delete(path, true) : Files.deleteIfExists(file(path)));
        }

        @Override
        public boolean rename(Path from, Path to) throws IOException {
            return storage.call("rename", to, () -> {
                synchronized (Disk.class) {
                    return !Files.exists(file(to)) && file(from).toFile().renameTo(file(to).toFile());
                }
            });
        }

        private FSDataOutputStream buffered(String verb, Path path, Function<byte[], Effect<?>> store) {
            storage.openStreams.incrementAndGet();
            return new FSDataOutputStream(
                    new ByteArrayOutputStream() {
                        @Override
                        public void close() throws IOException {
                            storage.openStreams.decrementAndGet();
                            storage.bytesWritten.addAndGet(size());
                            storage.call(verb, path, () -> {
                                if (!Files.isDirectory(file(path).getParent())) {
                                    Files.createDirectories(file(path).getParent());
                                }
                                return store.apply(toByteArray()).run();
                            });
                        }
                    },
                    null);
        }

        private static synchronized java.nio.file.Path storeIfAbsent(Path path, byte[] bytes, IOException refusal)
                throws IOException {
            java.nio.file.Path target = file(path);
            if (Files.exists(target)) {
                throw refusal;
            }
            return Files.move(
                    Files.write(target.resolveSibling("upload"), bytes),
                    target,
                    java.nio.file.StandardCopyOption.ATOMIC_MOVE);
        }

        private static java.nio.file.Path file(Path path) {
            return java.nio.file.Path.of(path.toUri().getPath());
        }
    }

    private static final class Put extends FSDataOutputStreamBuilder<FSDataOutputStream, Put> {
        private final Disk disk;

        Put(Disk disk, Path path) {
            super(disk, path);
            this.disk = disk;
        }

        @Override
        public Put getThisBuilder() {
            return this;
        }

        @Override
        public FSDataOutputStream build() {
            boolean conditional = getMandatoryKeys().contains("fs.option.create.conditional.overwrite");
            return disk.buffered(
                    "put",
                    getPath(),
                    bytes -> () -> conditional
                            ? Disk.storeIfAbsent(getPath(), bytes, new RemoteFileChangedException())
                            : Files.write(Disk.file(getPath()), bytes));
        }
    }
}
