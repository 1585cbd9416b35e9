package dev.varve.internal.maintenance;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.FastForward;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The properties with which Delta and Iceberg protect a table's data. */
class ProtectionsTest {
    private static final String PROTECTED = "VARVE_PROTECTED_TABLE";

    @TempDir
    Path folder;

    @Test
    void anAppendOnlyTableLosesAndChangesNoRow() {
        TestTable table = TestTable.at(folder).create(1, 1);
        table.append(2);
        TableVersion unprotected = table.latest();
        Operation begunEarlier = table.delete(0, 1);
        table.set("Delta.AppendOnly", "TRUE");

        assertRefused(() -> table.commit(unprotected, begunEarlier), PROTECTED, "delta.appendOnly");
        for (Operation operation : List.of(
                table.update(0, TestTable.A, 1),
                table.move(0, 2, 1),
                table.overwrite(1, null, true),
                table.overwrite(2, null, false),
                new ReplaceTable(unprotected.definition(), List.of()),
                new Rollback(0))) {
            assertRefused(() -> table.commit(operation), PROTECTED, "delta.appendOnly");
        }
        assertThat(table.latest().version()).isEqualTo(2);

        table.append(3);
        table.commit(table.overwrite(4, null, true));
        table.commit(table.compact(1));
        assertThat(table.latest().main().summary().totalRows()).isEqualTo(500);
    }

    @Test
    void anAppendOnlyTableIsFastForwardedOnlyOverAppends() {
        TestTable table = TestTable.at(folder).create(1);
        for (String branch : List.of("deleting", "adding")) {
            table.commit(new CreateRef(branch, Ref.Kind.BRANCH, 0));
        }
        table.commitTo("deleting", table.delete(0, 1));
        table.set("delta.appendOnly", "true");
        for (String branch : List.of("deleting", "adding")) {
            table.commitTo(branch, new Append(TestTable.fragments(2)));
        }

        assertRefused(() -> table.commit(new FastForward("deleting")), PROTECTED);
        assertThat(table.commit(new FastForward("adding")).main().summary().totalRows())
                .isEqualTo(200);
    }

    @Test
    void dataRetentionSparesAnAppendOnlyTable() {
        TestTable table = TestTable.at(folder).create(1);
        table.set("data-retention", "1 day");
        assertThat(DueMaintenance.of(table.store, table.set("delta.appendOnly", "true"), Instant.now())
                        .pastRetention())
                .isEmpty();
    }

    @Test
    void withoutGarbageCollectionNoFileIsDeleted() {
        StoredTable stored = new StoredTable(folder).withHistory();
        stored.table.set("history-retention", "0");
        TableVersion head = stored.table.set("gc.enabled", "false");
        stored.table.written(2, false);

        assertRefused(() -> SnapshotExpiry.run(stored.watched, StoredTable.EVERYTHING), PROTECTED, "gc.enabled");
        assertRefused(() -> OrphanFiles.remove(stored.watched, Instant.MAX), PROTECTED, "gc.enabled");
        assertThat(DueMaintenance.of(stored.watched, head, Instant.now()).newFloor())
                .isZero();
        assertThat(stored.storage.calls).allMatch(call -> call.matches("(open|exists|list) .*"));
    }

    @ParameterizedTest
    @CsvSource({
        "history.expire.min-snapshots-to-keep, 3, 4",
        "history.expire.max-snapshot-age-ms, 3600000, 0",
        "history.expire.max-snapshot-age-ms, 9223372036854775807, 0",
        "history.expire.max-snapshot-age-ms, 0, 6",
        "delta.logRetentionDuration, interval 30 days, 0",
        "delta.deletedFileRetentionDuration, interval 1 week, 0"
    })
    void expiryKeepsAtLeastWhatAPropertyAsksFor(String property, String value, long oldest) {
        StoredTable stored = new StoredTable(folder).withHistory();
        stored.table.set("history-retention", "0");
        stored.table.set(property, value);

        assertThat(SnapshotExpiry.preview(stored.watched, HistoryPolicy.DEFAULT).floor())
                .isEqualTo(oldest);
        assertThat(SnapshotExpiry.run(stored.watched, StoredTable.EVERYTHING).floor())
                .isEqualTo(oldest);
    }

    @Test
    void orphansStayAsLongAsDeletedFilesMust() {
        StoredTable stored = new StoredTable(folder);
        stored.table.set("delta.deletedFileRetentionDuration", "interval 1 week");
        stored.table.written(2, false);
        assertThat(OrphanFiles.remove(stored.watched, Instant.MAX)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "delta.appendOnly",
                "gc.enabled",
                "history.expire.min-snapshots-to-keep",
                "delta.logRetentionDuration"
            })
    void aMalformedValueIsRefusedAndOneAlreadyStoredProtectsUntilItIsMended(String property) {
        StoredTable stored = new StoredTable(folder).withHistory();
        TestTable table = stored.table;
        table.set("history-retention", "0");
        assertRefused(() -> table.set(property, "maybe"), "VARVE_INVALID_VALUE", property);

        table.setUnchecked(property, "maybe");
        table.append(3);
        table.set("comment", "still alterable");
        if (property.equals("delta.appendOnly")) {
            assertRefused(() -> table.commit(new Rollback(0)), PROTECTED);
        } else {
            assertThat(DueMaintenance.of(table.store, table.latest(), Instant.now())
                            .newFloor())
                    .isZero();
        }

        table.commit(table.alter(editor -> editor.removeProperty(property)));
        table.commit(new Rollback(0));
        assertThat(SnapshotExpiry.preview(table.store, HistoryPolicy.DEFAULT).floor())
                .isPositive();
    }

    @Test
    void theStricterIsolationLevelWins() {
        TestTable table = TestTable.at(folder).create(1);
        assertThat(TableSettings.of(table.set("write.update.isolation-level", "snapshot")
                                .definition())
                        .snapshotIsolation())
                .isFalse();
        assertThat(TableSettings.of(table.set("isolation-level", "snapshot").definition())
                        .snapshotIsolation())
                .isTrue();
        assertThat(TableSettings.of(table.set("delta.isolationLevel", "Serializable")
                                .definition())
                        .snapshotIsolation())
                .isFalse();
    }

    @Test
    void aProtectionThatVarveCannotGiveIsRefused() {
        TestTable table = TestTable.at(folder).create(1);
        assertRefused(() -> table.set("delta.constraints.positive", "id > 0"), "VARVE_INVALID_PROPERTY", "CHECK");
        assertRefused(() -> table.set("encryption.key-id", "k"), "VARVE_INVALID_PROPERTY", "encrypt");
        assertThat(table.set("write.target-file-size-bytes", "1").properties())
                .containsKey("write.target-file-size-bytes");
    }
}
