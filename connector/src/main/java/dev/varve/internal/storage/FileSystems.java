package dev.varve.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.functional.FutureIO;

/** Finds the file system of a path, and opens and creates files there with as few requests as it allows. */
public final class FileSystems {
    private static final String S3A_FAST_CREATE = "fs.s3a.create.performance";
    private static final String S3A_CLASSIC_STREAM = "fs.s3a.input.stream.type.classic";

    private FileSystems() {}

    /** Whether each call for this qualified path waits for a server. */
    public static boolean isRemote(Path path) {
        return !"file".equals(path.toUri().getScheme());
    }

    /** Opens a file for reading ranges. The options stop connectors from asking for its size and from reading ahead. */
    static FSDataInputStream open(FileSystem fs, Path path, long size) throws IOException {
        return isRemote(path)
                ? FutureIO.awaitFuture(fs.openFile(path)
                        .opt("fs.option.openfile.length", Long.toString(size))
                        .opt("fs.option.openfile.read.policy", "random")
                        .opt("fs.s3a.experimental.input.fadvise", "random")
                        .opt("fs.s3a.readahead.range", "0")
                        .opt("fs.azure.buffered.pread.disable", "true")
                        .build())
                : fs.open(path);
    }

    /**
     * Reads a whole file, or its first {@code limit} bytes. S3A's usual stream can be told a size that is too large, and
     * then needs only one request.
     */
    static byte[] readUpTo(FileSystem fs, Path path, int limit) throws IOException {
        boolean inOneRequest = isRemote(path) && fs.hasPathCapability(path, S3A_CLASSIC_STREAM);
        try (InputStream in = inOneRequest
                ? FutureIO.awaitFuture(fs.openFile(path)
                        .opt("fs.option.openfile.length", Integer.toString(limit))
                        .opt("fs.option.openfile.read.policy", "whole-file")
                        .build())
                : fs.open(path)) {
            return in.readNBytes(limit);
        }
    }

    /**
     * Creates a file that may be overwritten, or whose name nobody else can have chosen. On S3A, this asks neither whether
     * the file exists nor whether a folder has its name.
     */
    public static FSDataOutputStream create(FileSystem fs, Path path, boolean overwrite) throws IOException {
        return isRemote(path) && fs.hasPathCapability(path, S3A_FAST_CREATE)
                ? builder(fs, path).overwrite(true).build()
                : fs.create(path, overwrite);
    }

    /** Writes a file's last bytes, syncs it if the storage can, and closes the stream whatever happens. */
    public static void finish(FSDataOutputStream out, byte[] lastBytes) throws IOException {
        // Not try-with-resources: after a failure, HDFS throws the same exception from close, which Java cannot
        // suppress.
        try {
            out.write(lastBytes);
            if (out.hasCapability(StreamCapabilities.HSYNC)) {
                out.hsync();
            }
        } catch (IOException | RuntimeException | FSError e) {
            org.apache.hadoop.io.IOUtils.closeStream(out);
            throw e;
        }
        out.close();
    }

    static FSDataOutputStreamBuilder<?, ?> builder(FileSystem fs, Path path) {
        FSDataOutputStreamBuilder<?, ?> builder = fs.createFile(path).recursive();
        builder.opt(S3A_FAST_CREATE, true);
        return builder;
    }

    /**
     * Returns Hadoop's file system for the path. A local one is set up to write no {@code .crc} files, because a
     * table's files have their own checksums.
     */
    public static FileSystem of(Path path, Configuration conf) {
        try {
            FileSystem found = path.getFileSystem(conf);
            FileSystem raw = found instanceof LocalFileSystem local ? local.getRawFileSystem() : found;
            if (raw.getClass() != RawLocalFileSystem.class) {
                return raw;
            }
            FileSystem local = new Local();
            local.initialize(raw.getUri(), conf);
            return local;
        } catch (IOException e) {
            throw TableFiles.failure("reach", path, e);
        }
    }

    /**
     * Sets permissions through Java. Without its native library, Hadoop would start a {@code chmod} process for every
     * file and folder that it creates.
     */
    static class Local extends RawLocalFileSystem {
        private static final boolean POSIX = java.nio.file.FileSystems.getDefault()
                .supportedFileAttributeViews()
                .contains("posix");

        @Override
        public void setPermission(Path path, FsPermission permission) throws IOException {
            if (POSIX && !permission.getStickyBit()) {
                String modes = permission.getUserAction().SYMBOL
                        + permission.getGroupAction().SYMBOL
                        + permission.getOtherAction().SYMBOL;
                Files.setPosixFilePermissions(pathToFile(path).toPath(), PosixFilePermissions.fromString(modes));
            } else {
                super.setPermission(path, permission);
            }
        }
    }
}
