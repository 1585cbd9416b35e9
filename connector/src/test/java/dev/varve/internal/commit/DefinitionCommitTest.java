package dev.varve.internal.commit;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.TestTable.A;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateRef;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.ReplaceTable;
import dev.varve.internal.commit.operations.Rollback;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DefinitionCommitTest {
    private TestTable table;

    @BeforeEach
    void place(@TempDir Path folder) {
        table = TestTable.at(folder);
    }

    private AlterTable addColumn(String name) {
        return table.alter(edit ->
                edit.addColumn(List.of(), Field.optional(0, name, Type.of(Type.Kind.LONG)), new ColumnPosition.Last()));
    }

    private AlterTable rename(String from, String to) {
        return table.alter(edit -> edit.renameColumn(List.of(from), to));
    }

    private AlterTable set(String name, String value) {
        return table.alter(edit -> edit.setProperty(name, value));
    }

    private AlterTable partitionBy(PartitionField... fields) {
        TableDefinition now = table.latest().definition();
        TableStructure old = now.structure();
        List<PartitionSpec> specs = new ArrayList<>(old.specs());
        specs.add(new PartitionSpec(specs.size(), List.of(fields)));
        int last = Arrays.stream(fields)
                .mapToInt(PartitionField::id)
                .reduce(now.counters().lastPartitionFieldId(), Math::max);
        TableStructure structure = new TableStructure(
                old.schemas(),
                old.currentSchemaId(),
                specs,
                specs.size() - 1,
                old.sortOrders(),
                old.defaultSortOrderId(),
                old.timeColumns());
        return new AlterTable(new TableDefinition(
                structure,
                now.properties(),
                List.of(),
                null,
                new IdCounters(now.counters().lastFieldId(), last, 0, 0)));
    }

    private TableVersion race(Operation mine, Operation missed) {
        TableVersion base = table.latest();
        table.commit(missed);
        return table.commit(base, mine);
    }

    @Test
    void requirementsHaveIcebergsNames() throws IOException {
        List<VersionPrecondition> all = new ArrayList<>(List.of(
                new VersionPrecondition.Create(),
                new VersionPrecondition.TableUuid("u"),
                new VersionPrecondition.RefSnapshotId("b", null)));
        all.addAll(VersionPrecondition.sameStructure(table.create().latest()));
        ObjectMapper mapper = new ObjectMapper();
        List<String> json = new ArrayList<>();
        for (VersionPrecondition precondition : all) {
            String text = mapper.writeValueAsString(precondition);
            assertThat(mapper.readValue(text, VersionPrecondition.class)).isEqualTo(precondition);
            json.add(text.replace('"', '\''));
        }

        assertThat(json)
                .containsExactly(
                        "{'type':'assert-create'}",
                        "{'type':'assert-table-uuid','uuid':'u'}",
                        "{'type':'assert-ref-snapshot-id','ref':'b','snapshot-id':null}",
                        "{'type':'assert-last-assigned-field-id','last-assigned-field-id':4}",
                        "{'type':'assert-current-schema-id','current-schema-id':0}",
                        "{'type':'assert-last-assigned-partition-id','last-assigned-partition-id':1000}",
                        "{'type':'assert-default-spec-id','default-spec-id':0}",
                        "{'type':'assert-default-sort-order-id','default-sort-order-id':0}");
    }

    @Test
    void eachRequirementFailsTheCommitThatRestsOnIt() {
        table.create(1);

        assertRefused(table::create, "VARVE_TABLE_EXISTS", "assert-create");
        assertRefused(
                () -> race(addColumn("c"), addColumn("d")),
                "VARVE_CONFLICT",
                "version 1 (alter",
                "assert-last-assigned-field-id");
        assertRefused(() -> race(addColumn("c"), rename("d", "e")), "assert-current-schema-id");
        assertRefused(
                () -> race(addColumn("c"), partitionBy(new PartitionField(1001, A, PartitionField.Kind.BUCKET, 4))),
                "assert-last-assigned-partition-id");
        assertRefused(() -> race(addColumn("c"), partitionBy()), "assert-default-spec-id");
        assertRefused(() -> race(addColumn("c"), set("sort-order", "b")), "assert-default-sort-order-id");
        assertRefused(() -> race(new Rollback(0), new Append(TestTable.fragments(1))), "assert-ref-snapshot-id");
        assertRefused(
                () -> race(new CreateRef("t", Ref.Kind.TAG, 0), new CreateRef("t", Ref.Kind.TAG, 1)), "created 't'");
    }

    @Test
    void anIdThatWasTakenAndAbandonedIsNotTakenAgain() {
        TableVersion base = table.create().latest();
        AlterTable mine = set("sort-order", "a");
        table.commit(set("sort-order", "b"));
        table.commit(set("sort-order", "ts"));

        assertRefused(() -> table.commit(base, mine), "VARVE_CONFLICT", "version 1");
    }

    @Test
    void propertiesChangeByDifferenceAndAnAlterKeepsConcurrentRows() {
        table.create(1).commit(set("x", "1"));
        race(table.alter(edit -> edit.removeProperty("x").setProperty("y", "2")), set("z", "3"));
        race(set("w", "4"), addColumn("c"));
        TableVersion version = race(addColumn("d"), new Append(TestTable.fragments(2)));

        assertThat(version.properties()).isEqualTo(Map.of("y", "2", "z", "3", "w", "4"));
        assertThat(version.structure().schemas()).extracting(Schema::id).containsExactly(2);
        assertThat(version.main().schemaId()).isEqualTo(2);
        assertThat(version.main().rowsChanged()).isFalse();
        assertThat(version.definition().counters().nextFragmentId()).isEqualTo(2);
        assertThat(table.live()).hasSize(2);
    }

    @Test
    void aPropertyAndASchemaChangeThatContradictEachOtherDoNotBothLand() {
        table.create();

        assertRefused(() -> race(set("bloom-filter-columns", "a"), rename("a", "c")), "VARVE_CONFLICT", "version 1");
        assertRefused(() -> race(rename("b", "d"), set("bloom-filter-columns", "b")), "VARVE_CONFLICT", "version 2");
    }

    @Test
    void writesSurviveCompatibleChangesOfTheDefinition() {
        table.create(1);
        race(new Append(TestTable.fragments(2)), addColumn("c"));
        race(table.update(0, A, 1), set("sort-order", "a"));
        TableVersion version =
                race(table.update(0, A, 2), partitionBy(new PartitionField(1001, A, PartitionField.Kind.IDENTITY, 0)));

        assertThat(version.main().schemaId()).isEqualTo(1);
        assertThat(table.fragment(0).placement().specId()).isZero();
        assertThat(table.fragment(0).fragment().files().overlays()).hasSize(2);
    }

    @Test
    void rowsUnderASpecThatAStatementNeverSawCountAsMatching() {
        TableVersion base = table.create(1).latest();
        Overwrite mine = table.overwrite(1, null, true);
        table.commit(partitionBy());
        table.commit(new Append(List.of(
                TestTable.newFragment(new FragmentPlacement(1, List.of(), new TimeRange(0, 9), null), 1, false))));

        assertRefused(() -> table.commit(base, mine), "VARVE_CONFLICT", "version 2", "added rows");
    }

    @Test
    void timeColumnsChangeOnlyWhileThereAreNoRowsWhoeverIsFirst() {
        table.create()
                .commit(table.alter(edit -> edit.addColumn(
                        List.of(),
                        Field.optional(0, "seen", Type.of(Type.Kind.TIMESTAMP)),
                        new ColumnPosition.Last())));

        assertRefused(
                () -> race(new Append(TestTable.fragments(1)), set("insert-time-column", "seen")),
                "VARVE_CONFLICT",
                "version 2",
                "time columns");
        assertRefused(
                () -> race(
                        table.alter(edit -> edit.removeProperty("insert-time-column")),
                        new Append(TestTable.fragments(1))),
                "VARVE_TIME_COLUMNS_FIXED");
    }

    @Test
    void aWriteFailsIfAColumnBecameRequired() {
        TableDefinition now = table.create().latest().definition();
        TableStructure old = now.structure();
        List<Field> fields = new ArrayList<>(old.schema().fields());
        fields.set(0, new Field(TestTable.ID, "id", Type.of(Type.Kind.LONG), true, null, null));
        TableStructure structure = new TableStructure(
                List.of(new Schema(1, fields)), 1, old.specs(), 0, old.sortOrders(), 0, old.timeColumns());

        assertRefused(
                () -> race(
                        new Append(TestTable.fragments(1)),
                        new AlterTable(new TableDefinition(structure, Map.of(), List.of(), null, now.counters()))),
                "made `id` NOT NULL");
    }

    @Test
    void replacingKeepsTheHistoryAndStopsWritersOfTheOldTable() {
        TableVersion old = table.create(1, 2).latest();
        ReplaceTable replace = new ReplaceTable(addColumn("c").definition(), TestTable.fragments(3));

        assertRefused(() -> race(new Append(TestTable.fragments(1)), replace), "VARVE_CONFLICT", "version 1 (replace");
        assertThat(table.latest().uuid()).isEqualTo(old.uuid());
        assertThat(table.live()).extracting(live -> live.fragment().id()).containsExactly(2L);
        assertThat(table.store.read(0)).isEqualTo(old);
        assertRefused(
                () -> race(
                        new ReplaceTable(addColumn("d").definition(), List.of()), new Append(TestTable.fragments(1))),
                "added rows");
    }
}
