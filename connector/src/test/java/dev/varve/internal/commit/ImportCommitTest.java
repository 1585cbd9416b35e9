package dev.varve.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.Import;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.ImportedSources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportCommitTest {
    @TempDir
    Path folder;

    private TableStore store;

    @BeforeEach
    void createTable() {
        store = TestTable.at(folder).store;
        Committer.commit(store, null, new CreateTable(TestTable.definition(), List.of()), CommitContext.main());
    }

    private ImportedSources ledger() {
        return ImportedSources.of(store, store.latest().main());
    }

    private long extend(TableVersion base, String... sources) {
        return ImportedSources.of(store, base.main()).extend(List.of(sources), base.version());
    }

    private void commit(TableVersion base, long id) {
        Committer.commit(store, base, new Import(List.of(), id), CommitContext.main());
    }

    @Test
    void theLedgerHoldsWhatEveryCommittedImportAdded() {
        for (String source : List.of("a", "b", "c")) {
            commit(store.latest(), extend(store.latest(), source, source + source));
        }
        extend(store.latest(), "d");

        assertThat(Stream.of("a", "aa", "b", "cc", "d", "").filter(ledger()::contains))
                .containsExactly("a", "aa", "b", "cc");
    }

    @Test
    void anImportConflictsWithAnotherWhateverTheirIds() {
        TableVersion base = store.latest();
        long first = extend(base, "a");
        commit(base, first);

        assertThatThrownBy(() -> commit(base, first + 1)).hasMessageContainingAll("VARVE_CONFLICT", "imported files");
    }

    @Test
    void noWriterMayTakeTheLedgersTransactionForItsOwn() {
        assertThatThrownBy(() -> new CommitContext(TableVersion.MAIN, null, "varve.imports", 1))
                .hasMessageContainingAll("VARVE_INVALID_VALUE", "txnAppId");
    }

    @Test
    void aDamagedLedgerIsReported() throws IOException {
        long id = extend(store.latest(), "a");
        commit(store.latest(), id);
        Path file = folder.resolve(ImportedSources.path(id));
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length - 1] ^= 1;
        Files.write(file, bytes);

        assertThatThrownBy(this::ledger).hasMessageContainingAll("VARVE_CORRUPT_FILE", ".ledger");
    }
}
