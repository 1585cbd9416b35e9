package dev.varve.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Rows in memory, with the metadata that a writer and later statements would have left. */
final class FakeFragment implements LiveFragment {
    static final int ROW_BYTES = 100;

    private final long id;
    private final List<Row> rows = new ArrayList<>();
    private final BitSet deleted = new BitSet();
    private final Map<Integer, ColumnStats> stats = new HashMap<>();
    private final List<Overlay> overlays = new ArrayList<>();
    private final FragmentPlacement placement;
    private Optional<SortCertificate> certificate = Optional.empty();

    /** Sorts the rows, which share a partition, by {@code order}. Its commit is at {@code id} microseconds. */
    FakeFragment(long id, List<Row> given, List<Integer> order, PartitionSpec spec, TimeColumns clocks) {
        this.id = id;
        for (Row row : given.stream().sorted(Row.by(order)).toList()) {
            rows.add(row.with(MetadataField.FRAGMENT.id(), id)
                    .with(MetadataField.POSITION.id(), rows.size())
                    .with(MetadataField.ROW_ID.id(), id * 1000 + rows.size())
                    .with(MetadataField.INSERT_TIME.id(), id)
                    .with(MetadataField.CREATED_AT_VERSION.id(), 1)
                    .with(MetadataField.UPDATED_AT_VERSION.id(), 1));
        }
        Events.ORDERED_FIELDS.forEach(field -> stats.put(
                field, measure(rows.stream().map(row -> row.get(field)).toList())));
        if (!order.isEmpty()) {
            certificate = Optional.of(new SortCertificate(
                    order,
                    order.stream().map(rows.get(0)::get).toList(),
                    order.stream().map(rows.get(rows.size() - 1)::get).toList(),
                    null));
        }
        placement = new FragmentPlacement(
                spec.id(),
                partition(spec, rows.get(0)),
                TimeRange.union(range(clocks.event()), range(clocks.eventEnd())),
                range(Objects.requireNonNullElse(clocks.insert(), MetadataField.INSERT_TIME.id())));
    }

    static FakeFragment of(long id, List<Row> rows, Integer... order) {
        return new FakeFragment(id, rows, List.of(order), Events.UNPARTITIONED, Events.POINTS);
    }

    /** Sorted by {@code ts}, which runs from {@code from} up to but not including {@code to}. */
    static FakeFragment ofTimes(long id, long from, long to, long step) {
        return of(
                id,
                LongStream.iterate(from, ts -> ts < to, ts -> ts + step)
                        .mapToObj(ts -> Row.of(Events.TS, ts))
                        .toList(),
                Events.TS);
    }

    static List<Value> partition(PartitionSpec spec, Row row) {
        return spec.fields().stream()
                .map(field -> field.apply(Events.type(field.sourceId()), row.get(field.sourceId())))
                .toList();
    }

    FakeFragment delete(int position) {
        deleted.set(position);
        stats.replaceAll((field, known) -> known.inexact());
        return this;
    }

    FakeFragment overlay(int position, int fieldId, Object cell) {
        rows.set(position, rows.get(position).with(fieldId, cell).with(MetadataField.UPDATED_AT_VERSION.id(), 2));
        overlays.add(new Overlay(file(0, 2), new ByteRange(0, 0, 0), 1));
        stats.computeIfPresent(fieldId, (field, known) -> known.widen(measure(List.of(Events.value(cell)))));
        certificate = certificate.flatMap(known -> known.cutBefore(List.of(fieldId)));
        return this;
    }

    /** Replaces a field's statistics; null makes them unknown. */
    FakeFragment withStats(int fieldId, ColumnStats known) {
        stats.put(fieldId, known);
        return this;
    }

    List<Row> liveRows() {
        return liveRows(0, rows.size());
    }

    List<Row> liveRows(int start, int end) {
        return IntStream.range(start, end)
                .filter(position -> !deleted.get(position))
                .mapToObj(rows::get)
                .toList();
    }

    @Override
    public Fragment fragment() {
        List<DeletionFile> deletions = deleted.isEmpty()
                ? List.of()
                : List.of(new DeletionFile("deleted", new ByteRange(0, 0, 0), deleted.cardinality()));
        return new Fragment(
                id,
                rows.size(),
                new FragmentFiles(List.of(file((long) rows.size() * ROW_BYTES, 1)), overlays, deletions),
                new RowLineage(id * 1000, 1, 1, id, List.of()));
    }

    @Override
    public FragmentPlacement placement() {
        return placement;
    }

    @Override
    public Optional<SortCertificate> certificate() {
        return certificate;
    }

    @Override
    public Optional<ColumnStats> stats(int columnId, int fieldId) {
        assertThat(columnId).isEqualTo(fieldId == Events.CODE ? Events.DETAIL : fieldId);
        return Optional.ofNullable(stats.get(fieldId));
    }

    @Override
    public long contentVersion() {
        return 1;
    }

    @Override
    public long updated() {
        return id;
    }

    @Override
    public Optional<String> sourceDataHash() {
        return Optional.empty();
    }

    private static DataFile file(long size, long version) {
        return DataFile.plain("data", size, new ByteRange(0, 0, 0), List.of(), version, version > 1);
    }

    private TimeRange range(Integer fieldId) {
        TimeRange range = null;
        for (Row row : rows) {
            if (fieldId != null && row.get(fieldId) instanceof Value.Int time) {
                long micros = TimeRange.micros(Events.type(fieldId), time.value());
                range = TimeRange.union(range, new TimeRange(micros, micros));
            }
        }
        return range;
    }

    static ColumnStats measure(List<Value> cells) {
        long nulls = cells.stream().filter(Value::isNull).count();
        List<Value> plain = cells.stream()
                .filter(cell -> !cell.isNull() && !cell.equals(ValueBounds.NAN))
                .sorted()
                .toList();
        return new ColumnStats(
                plain.isEmpty() ? null : plain.get(0),
                plain.isEmpty() ? null : plain.get(plain.size() - 1),
                cells.size() - nulls,
                nulls,
                cells.size() - nulls - plain.size(),
                true);
    }
}
