package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.DeleteRef;
import dev.varve.internal.commit.operations.FastForward;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.PinExport;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefsTest {
    private TestTable table;

    @BeforeEach
    void create(@TempDir Path folder) {
        table = TestTable.at(folder).create(1);
    }

    private AlterTable rename(String from, String to) {
        return table.alter(edit -> edit.renameColumn(List.of(from), to));
    }

    private static List<String> columns(TableVersion version, String ref) {
        return version.structure(version.refs().get(ref)).schema().fields().stream()
                .map(Field::name)
                .toList();
    }

    @Test
    void aTagKeepsItsSchemaForAsLongAsItExistsAndABranchFollowsTheTable() {
        table.commit(rename("a", "c"));
        table.commit(new CreateRef("v0", Ref.Kind.TAG, 0));
        TableVersion version = table.commit(new CreateRef("dev", Ref.Kind.BRANCH, 0));

        assertThat(columns(version, "v0")).contains("a");
        assertThat(columns(version, "dev")).contains("c");
        table.commit(new DeleteRef("v0", Ref.Kind.TAG));
        assertThat(table.commit(new DeleteRef("dev", Ref.Kind.BRANCH))
                        .structure()
                        .schemas())
                .hasSize(1);
    }

    @Test
    void aSchemaIdNeverGetsASecondMeaning() {
        table.commit(new CreateRef("v0", Ref.Kind.TAG, 0));
        table.commit(rename("a", "c"));
        table.commit(rename("c", "a"));
        table.commit(rename("a", "d"));

        assertThat(columns(table.commit(new CreateRef("v2", Ref.Kind.TAG, 2)), "v2"))
                .contains("c");
    }

    @Test
    void aBranchIsPublishedByFastForwardUnlessMainHasOtherRows() {
        table.commit(new CreateRef("dev", Ref.Kind.BRANCH, 0));
        table.commitTo("dev", new Append(TestTable.fragments(2)));
        table.commitTo("dev", new Append(TestTable.fragments(3)));
        assertThat(table.live()).hasSize(1);
        assertThat(table.commit(new FastForward("dev")).main().id()).isEqualTo(3);

        table.commitTo("dev", new Append(TestTable.fragments(4)));
        table.commit(rename("a", "c"));
        assertThat(table.commit(new FastForward("dev")).main().schemaId()).isEqualTo(1);
        assertThat(table.live()).hasSize(4);

        table.commitTo("dev", new Append(TestTable.fragments(4)));
        assertThat(table.commit(new FastForward("dev")).main().summary().totalFragments())
                .isEqualTo(5);

        table.append(5);
        table.commitTo("dev", new Append(TestTable.fragments(6)));
        assertRefused(() -> table.commit(new FastForward("dev")), "VARVE_NOT_FAST_FORWARD", "'main'", "'dev'");
    }

    @Test
    void aFastForwardDoesNotUndoTheEmptyingOfABranch() {
        table.commit(new Overwrite(
                List.of(),
                table.live(),
                List.of(),
                List.of(),
                Overwrite.sameHash(null),
                new Overwrite.Condition(ScanScope.ALL, Set.of())));
        long empty = table.commit(new RewriteManifests(true)).version();
        table.commit(new CreateRef("dev", Ref.Kind.BRANCH, table.append(2).version()));
        table.commit(new Rollback(empty));

        assertRefused(() -> table.commit(new FastForward("dev")), "VARVE_NOT_FAST_FORWARD");
    }

    @Test
    void aRollbackRestoresRowsAndTransactionsButReusesNoId() {
        Committer.commit(
                table.store,
                table.latest(),
                new Append(TestTable.fragments(2)),
                new CommitContext("main", null, "job", 1));
        Committer.commit(
                table.store,
                table.latest(),
                new Append(TestTable.fragments(3)),
                new CommitContext("main", null, "job", 2));
        table.commit(rename("a", "c"));
        TableVersion version = table.commit(new Rollback(1));
        table.append(4);

        assertThat(version.transactions()).isEqualTo(Map.of("job", 1L));
        assertThat(columns(version, "main")).contains("c");
        assertThat(List.of(version.main().id(), version.main().parentId())).containsExactly(4L, 3L);
        assertThat(table.live()).extracting(live -> live.fragment().id()).containsExactly(0L, 1L, 3L);
    }

    @Test
    void aRollbackUndoesAReplacementWhoseOldBranchesCanOnlyBeRead() {
        table.commit(new CreateRef("dev", Ref.Kind.BRANCH, 0));
        TableVersion replaced = table.commit(new ReplaceTable(rename("a", "c").definition(), List.of()));

        assertThat(columns(replaced, "dev")).contains("a");
        assertRefused(
                () -> table.commitTo("dev", new Append(TestTable.fragments(1))), "VARVE_OUTDATED_BRANCH", "'dev'");
        assertThat(columns(table.commit(new Rollback(0)), "main")).contains("a");
        assertThat(table.append(2).main().summary().totalRows()).isEqualTo(200);
    }

    @Test
    void onlyASnapshotThatSomethingHoldsCanBeReachedAfterExpiry() {
        table.append(2);
        table.commit(new PinExport("s3://exports/events", 0L));
        table.append(3);
        table.commit(new RaiseFloor(3));

        assertRefused(() -> table.commit(new CreateRef("t", Ref.Kind.TAG, 1)), "VARVE_VERSION_EXPIRED");
        assertThat(table.commit(new Rollback(0)).main().summary().totalRows()).isEqualTo(100);
        assertThat(table.commit(new PinExport("s3://exports/events", null)).exports())
                .isEmpty();
    }

    @Test
    void misuseOfRefsIsRefused() {
        table.commit(new CreateRef("t", Ref.Kind.TAG, 0));

        assertRefused(() -> table.commitTo("t", new Append(List.of())), "VARVE_NO_SUCH_REF", "no branch 't'");
        assertRefused(() -> table.commit(new DeleteRef("t", Ref.Kind.BRANCH)), "VARVE_NO_SUCH_REF", "[main]");
        assertRefused(() -> table.commit(new DeleteRef("main", Ref.Kind.BRANCH)), "cannot be deleted");
        assertRefused(() -> table.commit(new CreateRef("t", Ref.Kind.BRANCH, 0)), "VARVE_REF_EXISTS");
        assertRefused(() -> table.commit(new CreateRef("12", Ref.Kind.TAG, 0)), "VARVE_INVALID_REF", "not a number");
        assertRefused(() -> table.commit(new CreateRef("u", Ref.Kind.TAG, 99)), "VARVE_NO_SUCH_VERSION");
    }
}
