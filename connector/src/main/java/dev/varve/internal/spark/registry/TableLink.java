package dev.varve.internal.spark.registry;

import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The file with which a folder of a warehouse stands for an external table. It holds that table's location. */
record TableLink(TableStore folder) {
    private static final String FILE = TablePaths.METADATA + "/location.txt";
    private static final int MAX_BYTES = 1 << 16;

    boolean exists() {
        return folder.files().exists(FILE);
    }

    Optional<TableStore> target() {
        return folder.files()
                .readIfPresent(FILE, MAX_BYTES)
                .map(bytes -> TableStore.at(new String(bytes, StandardCharsets.UTF_8), folder.conf())
                        .with(Registration.EXTERNAL));
    }

    /** Returns false if the folder stands for another table, or holds one. */
    boolean create(TableStore target) {
        // Remote storage may answer a repeated request with "it exists", so the file itself decides.
        folder.createOnce(FILE, target.paths().root().getBytes(StandardCharsets.UTF_8));
        if (target().filter(found -> found.paths().equals(target.paths())).isEmpty()) {
            return false;
        } else if (folder.exists()) {
            folder.files().discard(FILE);
            return false;
        }
        return true;
    }

    void delete() {
        Path file = folder.paths().resolve(FILE);
        FileSystem fs = FileSystems.of(file, folder.conf());
        try {
            if (!fs.delete(file, false) && fs.exists(file)) {
                throw new IOException("the file system refused");
            }
            TableFolders.deleteIfEmpty(fs, file.getParent());
            TableFolders.deleteIfEmpty(fs, file.getParent().getParent());
        } catch (IOException e) {
            throw TableFiles.failure("remove", file, e);
        }
    }
}
