package dev.varve.internal.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Creates a file only if it does not exist yet. The file appears complete or not at all. */
public sealed interface ExclusiveCreate {
    String CONDITIONAL_PUT = "fs.option.create.conditional.overwrite";

    /** A failure that happened before any request that could create the file was sent. */
    final class NotSent extends IOException {
        private static final long serialVersionUID = 1L;

        NotSent(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    /** Returns false if the file exists. */
    boolean create(Path target, byte[] bytes) throws IOException;

    /**
     * Whether the outcome is final when {@link #create} returns or throws. On remote storage it is not: the client may
     * repeat a request, and a request may take effect later.
     */
    default boolean isImmediate() {
        return false;
    }

    /** Makes the file durable. The caller uses this when {@link #create} failed but the file exists. */
    default void finish(Path target) throws IOException {}

    /** Chooses the method that is safe against other processes on this storage; empty if there is none. */
    static Optional<ExclusiveCreate> on(FileSystem fs, Path root, boolean singleWriter) {
        if (Set.of("hdfs", "webhdfs", "swebhdfs")
                .contains(String.valueOf(fs.getUri().getScheme()))) {
            return Optional.of(new Rename(fs));
        }
        try {
            if (fs.hasPathCapability(root, CONDITIONAL_PUT)) {
                return Optional.of(new ConditionalPut(fs));
            } else if (isAzureWithFolders(fs, root)) {
                return Optional.of(new Rename(fs));
            } else if ("gs".equals(fs.getUri().getScheme())) {
                return Optional.of(new Upload(fs));
            }
        } catch (IOException e) {
            throw TableFiles.failure("reach", root, e);
        }
        FileSystem inner = fs;
        while (inner instanceof FilterFileSystem filter) {
            inner = filter.getRawFileSystem();
        }
        return inner instanceof RawLocalFileSystem local
                ? Optional.of(new HardLink(fs, local, singleWriter, Files::createLink))
                : Optional.empty();
    }

    /** Chooses a method for other storage, on which no two writers may create the file with different content. */
    static ExclusiveCreate withoutRaces(FileSystem fs, Path root) {
        try {
            // A stream that can be aborted stores nothing until it is closed. That saves the many requests of a rename.
            return fs.hasPathCapability(root, CommonPathCapabilities.ABORTABLE_STREAM)
                    ? new Upload(fs)
                    : new Rename(fs);
        } catch (IOException e) {
            throw TableFiles.failure("reach", root, e);
        }
    }

    /**
     * Whether this is ABFS on an account with a hierarchical namespace. Only such an account has access control lists.
     * Without that namespace, a rename is not one atomic step.
     */
    private static boolean isAzureWithFolders(FileSystem fs, Path root) throws IOException {
        return Set.of("abfs", "abfss").contains(String.valueOf(fs.getUri().getScheme()))
                && fs.hasPathCapability(root, CommonPathCapabilities.FS_ACLS);
    }

    /** Writes the bytes to a temporary file in the target's folder. */
    private static Path writeTemporary(FileSystem fs, Path target, byte[] bytes) throws NotSent {
        Path temporary = target.suffix("." + UUID.randomUUID() + ".tmp");
        try {
            TableFiles.write(fs, temporary, bytes);
            return temporary;
        } catch (IOException e) {
            TableFiles.discard(fs, temporary);
            throw new NotSent(e);
        }
    }

    /**
     * Creates a version file on a local disk with a hard link, because a local rename would overwrite an existing file.
     * It first syncs the table's folders, so that the files that the version refers to survive a power cut.
     *
     * @param singleWriter whether it may fall back to a rename on a mount that has no hard links
     */
    record HardLink(FileSystem fs, RawLocalFileSystem local, boolean singleWriter, Linker linker)
            implements ExclusiveCreate {
        /** As {@link Files#createLink}. */
        interface Linker {
            void link(java.nio.file.Path link, java.nio.file.Path existing) throws IOException;
        }

        /** The mount has no hard links. */
        static final class Unsupported extends IOException {
            private static final long serialVersionUID = 1L;

            Unsupported(Exception cause) {
                super(cause);
            }
        }

        @Override
        public boolean create(Path target, byte[] bytes) throws IOException {
            Path temporary = writeTemporary(fs, target, bytes);
            try {
                java.nio.file.Path staged = local.pathToFile(temporary).toPath();
                java.nio.file.Path root = staged.resolveSibling("..").normalize();
                java.nio.file.Path version = local.pathToFile(target).toPath();
                LocalFolders.syncTable(root, version.endsWith(TablePaths.versionFile(0)));
                if (!linkOrMove(version, staged)) {
                    return false;
                }
                finish(target);
                return true;
            } finally {
                TableFiles.discard(fs, temporary);
            }
        }

        @Override
        public boolean isImmediate() {
            return true;
        }

        @Override
        public void finish(Path target) throws IOException {
            LocalFolders.sync(local.pathToFile(target.getParent()).toPath());
        }

        private boolean linkOrMove(java.nio.file.Path version, java.nio.file.Path staged) throws IOException {
            try {
                linker.link(version, staged);
                return true;
            } catch (java.nio.file.FileAlreadyExistsException e) {
                // NFS may send the request twice. The second then fails because the first succeeded.
                return Files.isSameFile(version, staged);
            } catch (IOException | UnsupportedOperationException e) {
                if (singleWriter) {
                    // Without REPLACE_EXISTING, this fails if the version is there.
                    Files.move(staged, version);
                    return true;
                } else if (LocalFolders.isUnsupported(e)) {
                    throw new Unsupported(e);
                }
                throw e;
            }
        }
    }

    /** Exclusive on HDFS and ABFS, whose rename refuses an existing target. Elsewhere it is safe only for a single writer. */
    record Rename(FileSystem fs) implements ExclusiveCreate {
        @Override
        public boolean create(Path target, byte[] bytes) throws IOException {
            Path temporary = writeTemporary(fs, target, bytes);
            boolean renamed = false;
            try {
                renamed = !fs.exists(target) && fs.rename(temporary, target);
                return renamed;
            } finally {
                if (!renamed) {
                    TableFiles.discard(fs, temporary);
                }
            }
        }
    }

    /** S3's {@code If-None-Match}, which S3A offers from Hadoop 3.4.2 on. */
    record ConditionalPut(FileSystem fs) implements ExclusiveCreate {
        @Override
        public boolean create(Path target, byte[] bytes) throws IOException {
            FSDataOutputStreamBuilder<?, ?> builder = FileSystems.builder(fs, target);
            builder.must(CONDITIONAL_PUT, true);
            try (FSDataOutputStream out = builder.build()) {
                writeOrAbort(out, bytes);
            } catch (IOException e) {
                // Compare the class name, because the S3A classes are not on every class path.
                if (e instanceof org.apache.hadoop.fs.FileAlreadyExistsException
                        || e.getClass().getSimpleName().equals("RemoteFileChangedException")) {
                    return false;
                }
                throw e;
            }
            return true;
        }

        /** Aborts the stream after a failure, because closing it would upload a partial file. */
        private static void writeOrAbort(FSDataOutputStream out, byte[] bytes) throws IOException {
            try {
                out.write(bytes);
            } catch (IOException | RuntimeException e) {
                out.abort();
                throw e;
            }
        }
    }

    /**
     * Uploads the file in one piece. This is exclusive only on Google Cloud Storage. If its connector is told not to overwrite, it uploads on the condition that the object does
     * not exist. A writer that loses the race fails either when it creates the stream or, with status 412, when it closes
     * it. {@link VersionPublisher} handles the second like any other failure, by reading the file.
     */
    record Upload(FileSystem fs) implements ExclusiveCreate {
        @Override
        public boolean create(Path target, byte[] bytes) {
            // The connector uploads from a pipe. If the writing thread is interrupted, it stores the part that it has.
            return Pending.withoutInterrupts(() -> {
                try {
                    FSDataOutputStream out = fs.create(target, false);
                    // After a failed write the stream stays open, because closing it would store a partial file.
                    out.write(bytes);
                    out.close();
                    return true;
                } catch (org.apache.hadoop.fs.FileAlreadyExistsException | java.nio.file.FileAlreadyExistsException e) {
                    return false;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }
}
