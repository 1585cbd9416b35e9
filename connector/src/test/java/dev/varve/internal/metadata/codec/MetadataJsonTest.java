package dev.varve.internal.metadata.codec;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.CommitNote;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.EntryStats;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.metadata.manifests.ManifestCounts;
import dev.varve.internal.metadata.manifests.ManifestDraft;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.EmptyEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.metadata.manifests.ManifestEntry.Status;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.metadata.manifests.ManifestList;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class MetadataJsonTest {
    private static final List<Value> VALUES = List.of(
            Value.ofNull(),
            new Value.Bool(true),
            Value.of(Long.MIN_VALUE),
            new Value.Real(-0.0),
            new Value.Real(Double.NaN),
            new Value.Real(Double.NEGATIVE_INFINITY),
            new Value.Real(Double.MIN_VALUE),
            new Value.Dec(new BigDecimal("-12.300")),
            new Value.Dec(new BigDecimal("0E-20")),
            Value.of(""),
            Value.of("f:1\u0000\"😀\uFFFD"),
            new Value.Bytes(new byte[] {(byte) 0xF0, (byte) 0x9F}));
    private static final FragmentPlacement PLACEMENT =
            new FragmentPlacement(0, VALUES, new TimeRange(Long.MIN_VALUE, -1), null);
    private static final Stamp STAMP = new Stamp(3, 30, "");
    private static final ByteRange EXTENT = new ByteRange(1, 2, -3);

    private static DataFile file(Integer... fields) {
        ImportMapping mapping = new ImportMapping(
                List.of(new ImportMapping.Name("a.b", 1, List.of())),
                Map.of(2, Value.ofNull(), 3, Value.of("")),
                new ImportMapping.Rebase("Asia/Tokyo", null, null));
        return new DataFile("data/f", 10, EXTENT, List.of(fields), 3, true, mapping, List.of(), false);
    }

    private static ManifestEntry entry(List<DataFile> data, long deleted, List<Integer> spilled) {
        FragmentFiles files = new FragmentFiles(
                data, List.of(new Overlay(file(2), EXTENT, 1)), List.of(new DeletionFile("data/d", EXTENT, deleted)));
        SortCertificate certificate =
                new SortCertificate(List.of(1, 2), VALUES.subList(0, 2), VALUES.subList(2, 4), null);
        return FragmentEntry.existing(
                PLACEMENT, new Fragment(7, 5, files, new RowLineage(1, 2, 3, 4, spilled)), certificate, STAMP);
    }

    private static List<EntryWithStats> entries() {
        Map<Integer, ColumnStats> stats = new HashMap<>(Map.of(0, ColumnStats.allNull(5)));
        for (int i = 1; i < VALUES.size(); i++) {
            stats.put(i, new ColumnStats(VALUES.get(i), i % 2 == 0 ? null : VALUES.get(i), 3, 2, 1, i % 3 == 0));
        }
        int rowId = MetadataField.ROW_ID.id();
        return List.of(
                EntryWithStats.withoutStats(EmptyEntry.added(PLACEMENT, STAMP)),
                new EntryWithStats(
                        entry(List.of(file(5, 1, 2, 3, 9, rowId), file()), 1, List.of(rowId)), EntryStats.of(stats)),
                EntryWithStats.withoutStats(new RemovalEntry(PLACEMENT, 2, 9, STAMP)));
    }

    private static ManifestFile listed(List<EntryWithStats> entries) {
        return new ManifestDraft(
                        new FileRef("m", 1, 2),
                        entries.stream().map(EntryWithStats::entry).toList())
                .listed(5, 50, new IdCounters(0, 0, 0, 0));
    }

    private static TableVersion version(Type last, List<String> readerFeatures, List<String> writerFeatures) {
        Field money = new Field(1, "é `.\"", Type.decimal(10, 2), true, "", "{}");
        Schema schema = new Schema(
                4, List.of(money, Field.optional(2, "ts", Type.of(Type.Kind.DATE)), Field.optional(3, "x", last)));
        TimeColumns clocks = new TimeColumns(2, null, null);
        PartitionSpec spec = new PartitionSpec(1, List.of(new PartitionField(1000, 1, PartitionField.Kind.BUCKET, 8)));
        TableStructure structure = new TableStructure(
                List.of(schema),
                4,
                List.of(new PartitionSpec(0, List.of()), spec),
                1,
                List.of(new SortSpec(0, List.of())),
                0,
                clocks);
        Snapshot snapshot = new Snapshot(
                6,
                0L,
                4,
                0,
                clocks,
                60,
                "merge",
                true,
                new FileRef("l", 1, -2),
                new SnapshotSummary("app", new ChangedRows(1, 2, 3, 4), 5, 6, List.of(1), false, CommitNote.NONE),
                Map.of("job", 0L));
        return new TableVersion(
                1,
                readerFeatures,
                writerFeatures,
                "u",
                7,
                "c",
                70,
                0,
                new TableDefinition(
                        structure, Map.of("Some_Key", ""), List.of(), null, new IdCounters(200, 1000, 8, 9)),
                Map.of("main", new Ref(Ref.Kind.BRANCH, snapshot)),
                Map.of("e", snapshot),
                null);
    }

    private static TableVersion version(int depth) {
        Type type = new Type(Type.Kind.VARCHAR, 5, 0, "UTF8_LCASE", List.of());
        for (int i = 1; i < depth; i++) {
            type = Type.nested(Type.Kind.LIST, List.of(Field.optional(10 + i, "element", type)));
        }
        return version(type, List.of(), List.of());
    }

    @Test
    void aVersionRoundTripsUpToTheLimitOfNesting() {
        assertThat(VersionFile.decode(VersionFile.encode(version(100)), 7, "f")).isEqualTo(version(100));
        assertThatThrownBy(() -> version(101)).hasMessageContaining("nested more than 100");
    }

    @Test
    void whatOnlyALaterReleaseKnowsIsRefusedOrIgnored() throws IOException {
        String json = new String(VersionFile.encode(version(1)), StandardCharsets.UTF_8);
        byte[] newer =
                json.replace("\"format-version\":1", "\"format-version\":2").getBytes(StandardCharsets.UTF_8);
        Type plain = Type.of(Type.Kind.INT);
        TableVersion readable =
                VersionFile.decode(VersionFile.encode(version(plain, List.of(), List.of("checks"))), 7, "f");
        byte[] extended = ChecksummedJson.write(
                Json.MAPPER.<ObjectNode>valueToTree(version(1)).put("later", 1));

        assertRefused(
                () -> VersionFile.decode(newer, 7, "t/7.json"),
                "VARVE_UNSUPPORTED_FORMAT",
                "t/7.json",
                "format version 2",
                "Upgrade");
        assertRefused(
                () -> VersionFile.decode(VersionFile.encode(version(plain, List.of("x"), List.of())), 7, "f"),
                "VARVE_UNSUPPORTED_FORMAT",
                "[x]");
        assertRefused(() -> readable.checkWritable("t"), "VARVE_UNSUPPORTED_FORMAT", "Writing to t", "[checks]");
        assertThat(VersionFile.decode(extended, 7, "f")).isEqualTo(version(1));
    }

    @Test
    void aVersionUnderAnotherNumberOrWithoutMainIsDamaged() {
        ObjectNode tree = Json.MAPPER.valueToTree(version(1));
        tree.remove("refs");

        assertRefused(
                () -> VersionFile.decode(VersionFile.encode(version(1)), 8, "8.json"),
                "VARVE_CORRUPT_FILE",
                "holds version 7");
        assertRefused(
                () -> VersionFile.decode(ChecksummedJson.write(tree), 7, "7.json"),
                "VARVE_CORRUPT_FILE",
                "no main branch");
    }

    @Test
    void aManifestRoundTripsEveryKindOfEntryAndValue() {
        List<EntryWithStats> entries = entries();
        List<EntryWithStats> decoded = EncodedManifest.decode(EncodedManifest.encode(entries), listed(entries), "m");

        for (int i = 0; i < entries.size(); i++) {
            assertThat(decoded.get(i).entry()).isEqualTo(entries.get(i).entry());
            for (int field = 0; field <= VALUES.size(); field++) {
                assertThat(decoded.get(i).stats().get(field))
                        .isEqualTo(entries.get(i).stats().get(field));
            }
        }
    }

    @Test
    void plainEntriesRoundTripHoweverTheyDifferFromTheOneBefore() throws IOException {
        Random random = new Random(5);
        List<ManifestEntry> entries = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            BooleanSupplier rarely = () -> random.nextInt(30) == 0;
            Supplier<TimeRange> range =
                    () -> rarely.getAsBoolean() ? null : new TimeRange(random.nextLong(), random.nextLong());
            List<Value> key = VALUES.subList(i % 9, i % 9 + (rarely.getAsBoolean() ? 2 : 1));
            DataFile file = DataFile.plain(
                    "data/" + i,
                    1000 + i,
                    new ByteRange(i, i % 7, random.nextInt()),
                    rarely.getAsBoolean() ? List.of(2) : List.of(1),
                    i % 5,
                    rarely.getAsBoolean());
            RowLineage lineage = new RowLineage(random.nextLong(), i % 11, i % 13, i % 17, List.of());
            SortCertificate certificate = new SortCertificate(
                    List.of(1, 2).subList(0, key.size()),
                    key,
                    VALUES.subList(0, key.size()),
                    rarely.getAsBoolean() ? null : Long.valueOf(random.nextLong()));
            entries.add(
                    rarely.getAsBoolean()
                            ? entries().get(i % 3).entry()
                            : FragmentEntry.existing(
                                    new FragmentPlacement(0, key, range.get(), range.get()),
                                    new Fragment(
                                            random.nextLong(),
                                            i,
                                            new FragmentFiles(List.of(file), List.of(), List.of()),
                                            lineage),
                                    rarely.getAsBoolean() ? null : certificate,
                                    new Stamp(i % 19, i % 23, rarely.getAsBoolean() ? "h" : null)));
        }
        byte[] json = Json.write(new EntryArrayJson(entries));

        assertThat(Json.MAPPER.readValue(json, EntryArrayJson.class).entries()).isEqualTo(entries);
        assertThat(json.length)
                .isLessThan(Json.write(entries.stream().map(EntryJson::of).toList()).length * 4 / 5);
    }

    @Test
    void aManifestListRoundTripsAndKeepsNullAndNanOutOfBounds() {
        ManifestFile manifest = listed(entries());
        ManifestList list = new ManifestList(List.of(manifest));

        assertThat(ManifestListFile.decode(ManifestListFile.encode(list), "l")).isEqualTo(list);
        assertThat(manifest.bounds().partitions().get(0))
                .isEqualTo(new ManifestBounds.PartitionSummary(true, false, null, null));
        assertThat(manifest.bounds().partitions().get(4))
                .isEqualTo(new ManifestBounds.PartitionSummary(false, true, null, null));
        assertThat(manifest.counts()).isEqualTo(new ManifestCounts(3, 0, 1, 2, 0, 5, 9));
        byte[] encrypted = ZstdFrames.compress(new String(Json.write(list), StandardCharsets.UTF_8)
                .replace("\"content\"", "\"key-metadata\":\"k\",\"content\"")
                .getBytes(StandardCharsets.UTF_8));
        assertRefused(() -> ManifestListFile.decode(encrypted, "l"), "VARVE_UNSUPPORTED_FORMAT", "encryption");
    }

    @Test
    void statisticsAreParsedOnlyWhenAskedFor() {
        byte[] bytes = EncodedManifest.encode(entries());
        Arrays.fill(bytes, bytes.length - 20, bytes.length, (byte) 0);
        EntryStats stats =
                EncodedManifest.decode(bytes, listed(entries()), "m").get(1).stats();

        assertThat(stats.get(0)).isEqualTo(ColumnStats.allNull(5));
        assertRefused(() -> stats.get(VALUES.size() - 1), "VARVE_CORRUPT_FILE", "file m ");
    }

    @Test
    void aManifestThatEscapedItsChecksumStillFailsOnlyByNamingItself() {
        Random random = new Random(3);
        byte[] bytes = EncodedManifest.encode(entries());
        ManifestFile listed = listed(entries());
        for (int i = 0; i < 2000; i++) {
            Throwable failure = catchThrowable(() -> EncodedManifest.decode(Mutations.of(bytes, random), listed, "m")
                    .forEach(entry -> entry.stats().fieldIds().forEach(entry.stats()::get)));
            if (failure != null) {
                assertThat(failure).hasMessageStartingWith("[VARVE_CORRUPT_FILE] The file m ");
            }
        }
    }

    @Test
    void entriesThatBreakAnInvariantCannotBeMade() {
        int rowId = MetadataField.ROW_ID.id();

        assertThatThrownBy(() -> entry(List.of(), 0, List.of())).hasMessageContaining("no data file");
        assertThatThrownBy(() -> entry(List.of(file(1)), 6, List.of())).hasMessageContaining("more rows are deleted");
        assertThatThrownBy(() -> entry(List.of(file(1)), 0, List.of(rowId)))
                .hasMessageContaining("exactly one data file");
        assertThatThrownBy(() -> entry(List.of(file(rowId), file(rowId)), 0, List.of(rowId)))
                .hasMessageContaining("exactly one data file");
        assertThatThrownBy(() -> new EmptyEntry(Status.ADDED, PLACEMENT, STAMP))
                .hasMessageContaining("event-time range");
    }

    @Test
    void everyKindOfEntryKeepsItsStoredForm() throws IOException {
        String json = """
                [{"status":"EXISTING","placement":{"spec-id":0},"content-version":3,"updated":30},\
                {"status":"DELETED","placement":{"spec-id":0},"removed":{"fragments":2,"rows":9},\
                "content-version":3,"updated":30,"source-data-hash":"h"},\
                {"status":"ADDED","placement":{"spec-id":0},"change":{"fragment-id":7,"files":{"deletions":\
                [{"path":"d","bitmap":[1,2,3],"rows":1}]}},"content-version":-1,"updated":-1},\
                {"status":"ADDED","placement":{"spec-id":0},"arrives-at-commit":true,"fragment":{"id":7,"rows":5,\
                "files":{"data":[{"path":"f","size":9,"footer":[1,2,3],"fields":"1","data-version":3}]},\
                "lineage":{"first-row-id":1,"created-at":2,"updated-at":3,"insert-time":4}},\
                "certificate":{"fields":[1],"first":[1],"last":[2]},"content-version":3,"updated":30}]""";
        EntryArrayJson array = Json.MAPPER.readValue(json, EntryArrayJson.class);

        assertThat(array.entries())
                .hasExactlyElementsOfTypes(
                        EmptyEntry.class, RemovalEntry.class, ChangeEntry.class, FragmentEntry.class);
        assertThat(Json.write(array)).asString(StandardCharsets.UTF_8).isEqualTo(json);
    }

    @Test
    void aSummaryKeepsItsStoredForm() throws IOException {
        String json = """
                {"application-id":"app","added-rows":1,"updated-rows":2,"deleted-rows":3,"moved-rows":4,\
                "total-rows":5,"total-fragments":6,"changed-fields":[7],"read-untouched-rows":true}""";
        SnapshotSummary summary =
                new SnapshotSummary("app", new ChangedRows(1, 2, 3, 4), 5, 6, List.of(7), true, CommitNote.NONE);

        assertThat(Json.MAPPER.readValue(json, SnapshotSummary.class)).isEqualTo(summary);
        assertThat(Json.write(summary)).asString(StandardCharsets.UTF_8).isEqualTo(json);
    }

    @Test
    void aStoredEntryThatBreaksAnInvariantIsDamaged() {
        Map<String, String> reasons = Map.of(
                "'updated':1", "a required part is absent",
                "'status':'DELETED'", "has the status DELETED",
                "'status':'ADDED','removed':{}", "has the status DELETED",
                "'status':'DELETED','removed':{},'change':{}", "an entry is of two kinds",
                "'status':'ADDED','arrives-at-commit':true", "without a fragment describes rows",
                "'status':'ADDED','certificate':{}", "without a fragment describes rows",
                "'status':'ADDED','change':{}", "a required part is absent",
                "'status':'ADDED','change':{'files':{}}", "a change has no fragment or no file",
                "'status':'ADDED','fragment':{'files':{}}", "a fragment has no data file");

        reasons.forEach((members, reason) -> {
            String json = ("[{'placement':{}," + members + "}]").replace('\'', '"');
            assertRefused(
                    () -> FileErrors.decoding("m", () -> Json.MAPPER.readValue(json, EntryArrayJson.class)),
                    "VARVE_CORRUPT_FILE",
                    reason);
        });
    }
}
