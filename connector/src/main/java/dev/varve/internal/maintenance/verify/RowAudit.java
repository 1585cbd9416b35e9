package dev.varve.internal.maintenance.verify;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a fragment's rows with its metadata. The caller passes every row in order, deleted ones included. */
public final class RowAudit {
    private static final List<MetadataField> LINEAGE =
            List.of(MetadataField.ROW_ID, MetadataField.CREATED_AT_VERSION, MetadataField.UPDATED_AT_VERSION);

    private final FragmentClaims claims;
    private final Schema schema;
    private final List<Field> fields;
    private final List<ObservedStats> observedStats;
    private final int[] partitionSources;
    private final int[] keyColumns;
    private final Map<TableFault.Kind, String> firstFaults = new EnumMap<>(TableFault.Kind.class);
    private List<Value> lastKey = List.of();
    private int position;

    public RowAudit(FragmentClaims claims) {
        this.claims = claims;
        schema = claims.structure().schema();
        Stream<Field> insertTime = claims.structure().timeColumns().insert() == null
                ? Stream.of(MetadataField.INSERT_TIME.field())
                : Stream.empty();
        fields = Stream.of(
                        LINEAGE.stream().map(MetadataField::field),
                        insertTime,
                        schema.fields().stream().flatMap(FragmentClaims::orderedLeaves),
                        schema.fields().stream().filter(Field::required))
                .flatMap(part -> part)
                .distinct()
                .toList();
        observedStats = fields.stream().map(field -> new ObservedStats()).toList();
        // A dropped column cannot be read, so it is not checked. No reader relies on metadata about it.
        partitionSources = claims.structure().spec().fields().stream()
                .mapToInt(field -> indexOf(field.sourceId()))
                .toArray();
        keyColumns = Stream.ofNullable(claims.certificate())
                .flatMap(certificate -> certificate.fields().stream())
                .mapToInt(this::indexOf)
                .takeWhile(index -> index >= 0)
                .toArray();
    }

    /** The fields whose cells {@link #see} expects, in order: columns, struct members and metadata columns. */
    public List<Field> fields() {
        return fields;
    }

    /** Checks the next row. For a field whose type has no order, it only matters whether the cell is NULL. */
    public void see(Value[] cells, boolean live) {
        if (keyColumns.length > 0) {
            seeKey(Arrays.stream(keyColumns).mapToObj(index -> cells[index]).toList());
        }
        if (live) {
            for (int i = 0; i < cells.length; i++) {
                observedStats.get(i).see(cells[i]);
            }
            checkPartition(cells);
            checkLineage(number(cells[0]), number(cells[1]), number(cells[2]));
        }
        position++;
    }

    /** The faults that were found. Call it after the last row. */
    public List<TableFault> faults() {
        checkLastKey();
        List<TableFault> faults = new ArrayList<>();
        firstFaults.forEach((kind, detail) -> faults.add(fault(kind, detail)));
        TimeColumns timeColumns = claims.structure().timeColumns();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            ObservedStats observed = observedStats.get(i);
            Integer id = field.id();
            String name = "`" + field.name() + "`";
            Optional.ofNullable(claims.stats().get(id))
                    .flatMap(observed::contradiction)
                    .ifPresent(wrong ->
                            faults.add(fault(TableFault.Kind.STATISTICS, "For " + name + ", the " + wrong + ".")));
            if (field.required() && observed.nulls() > 0 && schema.fields().contains(field)) {
                faults.add(fault(TableFault.Kind.NOT_NULL, name + " is NULL in " + observed.nulls() + " rows."));
            }
            if ((id.equals(timeColumns.event()) || id.equals(timeColumns.eventEnd()))
                    && !covers(claims.placement().eventTime(), observed.range(field.type()))) {
                faults.add(fault(TableFault.Kind.TIME_RANGE, name + " lies outside the event-time range."));
            }
            if ((id.equals(timeColumns.insert()) || id == MetadataField.INSERT_TIME.id())
                    && !covers(claims.placement().insertTime(), observed.range(field.type()))) {
                faults.add(fault(TableFault.Kind.TIME_RANGE, name + " lies outside the insert-time range."));
            }
        }
        return faults;
    }

    private void seeKey(List<Value> key) {
        if (position == 0 && !sameKey(key, requireNonNull(claims.certificate()).first())) {
            recordFault(TableFault.Kind.CERTIFICATE, "The first row does not have the certified first key.");
        } else if (Value.compareKeys(lastKey, key) > 0) {
            recordFault(
                    TableFault.Kind.CERTIFICATE, "The row at position " + position + " is out of the certified order.");
        }
        lastKey = key;
    }

    private void checkLastKey() {
        SortCertificate certificate = claims.certificate();
        if (certificate == null || lastKey.isEmpty()) {
            return;
        }
        Type leading = fields.get(keyColumns[0]).type();
        Long latest = leading.isTime() && lastKey.get(0) instanceof Value.Int time
                ? TimeRange.micros(leading, time.value())
                : null;
        if (!sameKey(lastKey, certificate.last())) {
            recordFault(TableFault.Kind.CERTIFICATE, "The last row does not have the certified last key.");
        } else if (!Objects.equals(latest, certificate.maxSortKeyTime())) {
            recordFault(TableFault.Kind.CERTIFICATE, "The greatest sort-key time is not that of the last row.");
        }
    }

    private void checkPartition(Value[] cells) {
        for (int i = 0; i < partitionSources.length; i++) {
            int source = partitionSources[i];
            if (source >= 0
                    && !same(
                            claims.structure()
                                    .spec()
                                    .fields()
                                    .get(i)
                                    .apply(fields.get(source).type(), cells[source]),
                            claims.placement().partition().get(i))) {
                recordFault(
                        TableFault.Kind.PARTITION,
                        "By `" + fields.get(source).name() + "`, the row at position " + position
                                + " belongs to another partition.");
            }
        }
    }

    private void checkLineage(long rowId, long createdAt, long updatedAt) {
        if (rowId < 0 || rowId >= claims.nextRowId()) {
            recordFault(
                    TableFault.Kind.LINEAGE,
                    "The row at position " + position + " has the id " + rowId
                            + ", which the table has not given out.");
        } else if (createdAt < 0 || createdAt > updatedAt || updatedAt > claims.contentVersion()) {
            recordFault(
                    TableFault.Kind.LINEAGE,
                    "The row at position " + position + " was created at version " + createdAt + " and updated at "
                            + updatedAt + ", while its fragment last changed at " + claims.contentVersion() + ".");
        }
    }

    private void recordFault(TableFault.Kind kind, String detail) {
        firstFaults.putIfAbsent(kind, detail);
    }

    private TableFault fault(TableFault.Kind kind, String detail) {
        return new TableFault(kind, null, claims.fragment().id(), detail);
    }

    private int indexOf(int fieldId) {
        return fields.stream().map(Field::id).toList().indexOf(fieldId);
    }

    private static boolean sameKey(List<Value> found, List<Value> certified) {
        return IntStream.range(0, found.size()).allMatch(i -> same(found.get(i), certified.get(i)));
    }

    private static boolean same(Value a, Value b) {
        return a.getClass() == b.getClass() && a.compareTo(b) == 0;
    }

    private static boolean covers(@Nullable TimeRange claimed, @Nullable TimeRange found) {
        return Objects.equals(claimed, TimeRange.union(claimed, found));
    }

    private static long number(Value cell) {
        return ((Value.Int) cell).value();
    }
}
