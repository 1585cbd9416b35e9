package dev.varve.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.maintenance.verify.MetadataAudit;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** A {@link TestTable} on scripted storage. Its data files really exist, so a test can see which were deleted. */
final class StoredTable {
    static final HistoryPolicy EVERYTHING = new HistoryPolicy(Instant.parse("9999-01-01T00:00:00Z"), 1);

    final Path folder;
    final ScriptedStorage storage;
    final TableStore watched;
    /** The same table, reached without going through the scripted storage. */
    final TestTable table;

    StoredTable(Path folder) {
        this.folder = folder;
        storage = new ScriptedStorage(ScriptedStorage.Kind.HDFS, folder);
        watched = storage.store();
        table = new TestTable(new ScriptedStorage(ScriptedStorage.Kind.HDFS, folder).store()).create(1);
        fill();
    }

    /** Versions 1 to 4 update, fold, overwrite and append, so that each kind of file falls out of use. */
    StoredTable withHistory() {
        commit(table.update(0, TestTable.A, 1));
        commit(table.fold(0, TestTable.A));
        commit(table.overwrite(1, "hash", true));
        commit(new Append(TestTable.fragments(2)));
        return this;
    }

    void commit(Operation operation) {
        table.commit(operation);
        fill();
    }

    /** Gives the new files of main their recorded sizes. */
    void fill() {
        table.live().stream()
                .flatMap(live -> live.fragment().files().all().stream())
                .filter(file -> !file.imported())
                .forEach(file -> {
                    try {
                        Files.createDirectories(folder.resolve("data"));
                        try (RandomAccessFile out =
                                new RandomAccessFile(folder.resolve(file.path()).toFile(), "rw")) {
                            out.setLength(file.size());
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    /** Adds a fragment whose file is another program's. */
    void importFile(String path, long size) {
        NewFragment model = TestTable.fragments(9).get(0);
        DataFile file = new DataFile(
                path,
                size,
                new ByteRange(0, 0, 0),
                model.file().fields(),
                DataFile.INHERITED,
                false,
                new ImportMapping(List.of(), Map.of(), null),
                List.of(),
                false);
        commit(new Append(List.of(new NewFragment(model.placement(), true, model.rows(), file, null, Map.of()))));
    }

    /** Asserts that every file in use exists, and that no expired file is left. */
    void assertExact() {
        assertThat(StoredTable.faults(table.store)).isEmpty();
        assertThat(OrphanFiles.find(table.store, Instant.MAX)).isEmpty();
        assertThat(new FolderListing(table.store).versions().firstKey()).isEqualTo(table.store.floor());
    }

    static List<TableFault> faults(TableStore store) {
        return RetryAfterExpiry.read(
                store, floor -> MetadataAudit.run(store, floor, false).faults());
    }
}
