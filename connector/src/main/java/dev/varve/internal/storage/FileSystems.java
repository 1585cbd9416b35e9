package dev.varve.internal.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Finds the file system of a path. */
public final class FileSystems {
    private FileSystems() {}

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
