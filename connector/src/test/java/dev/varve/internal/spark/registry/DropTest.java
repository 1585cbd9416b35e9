package dev.varve.internal.spark.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ScriptedStorage;
import dev.varve.internal.storage.ScriptedStorage.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DropTest {
    @TempDir
    Path folder;

    private static TestTable withThreeVersions(Path root) {
        TestTable table =
                new TestTable(new ScriptedStorage(Kind.S3, root).store().uncached()).create();
        for (int day = 1; day <= 2; day++) {
            table.commit(new Append(List.of(table.written(day, false))));
        }
        return table;
    }

    private static void assertWhole(TestTable table, int fragments) {
        assertThat(table.live())
                .hasSize(fragments)
                .allMatch(live -> new FolderListing(table.store)
                        .size(table.store
                                .paths()
                                .resolve(live.fragment().files().data().get(0)))
                        .isPresent());
    }

    @ParameterizedTest
    @EnumSource(names = {"HDFS", "S3"})
    void aTableCreatedAtAnyMomentOfADropIsLeftWhole(Kind kind) {
        int created = 0;
        for (int moment = 0; ; moment++) {
            Path root = folder.resolve(moment + "/t");
            TestTable table = withThreeVersions(root);
            ScriptedStorage storage = new ScriptedStorage(kind, root);
            AtomicInteger left = new AtomicInteger(moment);
            AtomicBoolean again = new AtomicBoolean();
            storage.script = (call, done) -> {
                synchronized (again) {
                    if (!done && left.getAndDecrement() == 0 && !table.store.exists()) {
                        table.commit(null, new CreateTable(TestTable.definition(), List.of(table.written(9, false))));
                        again.set(true);
                    }
                }
            };

            TableFolders.drop(storage.store());

            if (again.get()) {
                assertWhole(table, 1);
                created++;
            } else {
                assertThat(root.getParent()).isEmptyDirectory();
            }
            if (left.get() >= 0) {
                assertThat(created).isPositive();
                return;
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HDFS", "S3"})
    void aDropThatStopsAtAnyCallLeavesTheNewestVersionOrNoTable(Kind kind) {
        for (int step = 0; ; step++) {
            Path root = folder.resolve(step + "/t");
            TestTable table = withThreeVersions(root);
            ScriptedStorage storage = new ScriptedStorage(kind, root);
            AtomicInteger left = new AtomicInteger(step);
            storage.script = (call, done) -> {
                if (left.getAndDecrement() <= 0) {
                    throw new IOException("unreachable");
                }
            };

            Throwable failure = catchThrowable(() -> TableFolders.drop(storage.store()));

            if (failure == null || !failure.getMessage().contains("VARVE_COMMIT_UNKNOWN")) {
                assertThat(table.store.exists())
                        .as("step %d: %s", step, failure)
                        .isEqualTo(failure != null);
            }
            if (table.store.exists()) {
                assertWhole(table, 2);
                TableFolders.drop(table.store);
            }
            TableFolders.requireVacant("t", table.store);
            assertThat(table.create().latest().version()).isZero();
            if (left.get() >= 0) {
                return;
            }
        }
    }

    @Test
    void aCommitAtAnyMomentOfADropDoesNotOutliveIt() {
        for (int moment = 0; ; moment++) {
            Path root = folder.resolve(moment + "/t");
            TestTable table = withThreeVersions(root);
            ScriptedStorage storage = new ScriptedStorage(Kind.S3, root);
            AtomicInteger left = new AtomicInteger(moment);
            storage.script = (call, done) -> {
                if (!done && left.getAndDecrement() == 0 && table.store.exists()) {
                    table.append(3);
                }
            };

            TableFolders.drop(storage.store());

            assertThat(table.store.latestIfExists()).as("moment %d", moment).isEmpty();
            if (left.get() >= 0) {
                return;
            }
        }
    }
}
