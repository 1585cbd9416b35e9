package dev.varve.internal.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.regex.Pattern;

/** Syncs local folders, so that the names of new files survive a power cut. Syncing a file saves only its content. */
final class LocalFolders {
    private static final Pattern UNSUPPORTED =
            Pattern.compile("Invalid argument|not supported|not implemented|not permitted");
    private static final List<String> TABLE_FOLDERS = List.of(
            TablePaths.DATA, FolderListing.MANIFESTS, TablePaths.IMPORTS, TablePaths.FLOOR, TablePaths.METADATA);

    private LocalFolders() {}

    /** Syncs the folders of a table, and for a new one also those that lead to it. */
    static void syncTable(Path root, boolean isNew) throws IOException {
        for (String folder : TABLE_FOLDERS) {
            sync(root.resolve(folder));
        }
        sync(root);
        // Stop at a folder that this user cannot write to, because the table cannot have added an entry to it.
        for (Path above = root.getParent();
                isNew && above != null && Files.isWritable(above) && Files.isReadable(above);
                above = above.getParent()) {
            sync(above);
        }
    }

    /** Does nothing if the folder is absent, or on a mount that cannot sync one. */
    static void sync(Path folder) throws IOException {
        if (org.apache.hadoop.fs.Path.WINDOWS) {
            return;
        }
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException e) {
            if (!(e instanceof NoSuchFileException) && !isUnsupported(e)) {
                throw e;
            }
        }
    }

    /** Whether a failure says that the mount lacks the operation. */
    static boolean isUnsupported(Exception failure) {
        return failure instanceof UnsupportedOperationException
                || UNSUPPORTED.matcher(String.valueOf(failure.getMessage())).find();
    }
}
