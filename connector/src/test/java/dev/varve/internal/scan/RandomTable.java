package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.AMOUNT;
import static dev.varve.internal.scan.Events.CODE;
import static dev.varve.internal.scan.Events.DAY;
import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.END;
import static dev.varve.internal.scan.Events.NAME;
import static dev.varve.internal.scan.Events.TS;
import static dev.varve.internal.scan.Events.X;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.expressions.Filter.Match.Where;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A small table of awkward values, with deletions, overlays, cut and missing statistics, and filters to match. */
final class RandomTable {
    private static final long MIDNIGHT = TimeRange.MICROS_PER_DAY;
    private static final List<Value> TIMES = values(
            Long.MIN_VALUE,
            -62_135_596_800_000_000L,
            -MIDNIGHT - 1,
            -MIDNIGHT,
            -1,
            0,
            1,
            3_599_999_999L,
            3_600_000_000L,
            MIDNIGHT - 1,
            MIDNIGHT,
            31 * MIDNIGHT,
            253_402_300_799_999_999L,
            Long.MAX_VALUE);
    private static final Map<Integer, List<Value>> DOMAINS = Map.of(
            TS,
            TIMES,
            END,
            TIMES,
            DEVICE,
            values(Long.MIN_VALUE, 0, 1, 2, 3, 4, 9, Long.MAX_VALUE),
            X,
            values(Double.NEGATIVE_INFINITY, -1.5, -0.0, 0.0, 0.1, 5.0, Double.POSITIVE_INFINITY, Double.NaN),
            NAME,
            values("", "a", "ab", "abc", "abd", "a\uD83D\uDE00", "b", "ba", "\uE000", "\uD83D\uDE00"),
            DAY,
            values(Integer.MIN_VALUE, -719_162, -366, -1, 0, 1, 364, 365, 2_932_896, Integer.MAX_VALUE),
            AMOUNT,
            Stream.of("-1.00", "0.00", "0.01", "7.50")
                    .<Value>map(text -> new Value.Dec(new BigDecimal(text)))
                    .toList(),
            CODE,
            values(1, 2, 3));
    private static final List<List<Integer>> ORDERS = List.of(
            List.of(TS),
            List.of(DEVICE, TS),
            List.of(DEVICE, TS, X),
            List.of(NAME, DEVICE),
            List.of(X),
            List.of(AMOUNT, DAY));
    private static final List<TimeColumns> CLOCKS = List.of(
            Events.POINTS,
            Events.SPANS,
            new TimeColumns(DAY, END, TS),
            new TimeColumns(TS, null, DAY),
            new TimeColumns(null, null, null));

    final Random random;
    final TableStructure structure;
    final List<FakeFragment> fragments = new ArrayList<>();
    private final List<Integer> usualOrder;

    RandomTable(long seed) {
        this(seed, Events.SPECS);
    }

    RandomTable(long seed, List<PartitionSpec> specs) {
        random = new Random(seed);
        structure = Events.structure(pick(CLOCKS), pick(specs));
        usualOrder = pick(ORDERS);
        boolean tidy = random.nextBoolean();
        for (int write = random.nextInt(6); write >= 0; write--) {
            write(
                    pick(specs),
                    tidy || random.nextInt(3) > 0 ? usualOrder : random.nextBoolean() ? pick(ORDERS) : List.of());
        }
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Mostly the order that the fragments were written in, or a part of it. */
    List<Integer> order() {
        List<Integer> order = random.nextInt(4) == 0 ? pick(ORDERS) : usualOrder;
        int from = random.nextInt(4) == 0 ? order.size() - 1 : 0;
        return order.subList(from, from + 1 + random.nextInt(order.size() - from));
    }

    ScanInput input() {
        TaskSizing sizing = new TaskSizing(
                pick(List.of(250L, 1000L, 100_000L)), pick(List.of(0L, 50L, 2000L)), 1 + random.nextInt(5));
        return ScanInput.of(
                List.copyOf(fragments),
                new ScanInput.Request(
                        structure,
                        Events.SCHEMA,
                        random.nextInt(3) == 0 ? filter(1) : Filter.all(),
                        random.nextInt(4) == 0 ? filter(1) : Filter.all(),
                        sizing));
    }

    Filter filter(int depth) {
        if (depth == 0 || random.nextInt(3) == 0) {
            return leaf();
        }
        List<Filter> parts = Stream.generate(() -> filter(depth - 1))
                .limit(2 + random.nextInt(2))
                .toList();
        return random.nextBoolean() ? Filter.and(parts) : Filter.or(parts);
    }

    Filter.Leaf leaf() {
        int field =
                random.nextInt(8) == 0 ? pick(List.of(MetadataField.values())).id() : pick(Events.ORDERED_FIELDS);
        if (field == MetadataField.INSERT_TIME.id() && structure.timeColumns().insert() != null) {
            return leaf();
        }
        List<Value> domain = DOMAINS.getOrDefault(field, values(0, 1, 2, 3, 1000, 1002));
        int kind = random.nextInt(field == NAME ? 8 : 5);
        if (kind == 0) {
            return new Filter.IsNull(field, random.nextBoolean());
        } else if (kind < 3) {
            return new Filter.Compare(field, pick(List.of(Op.values())), pick(domain));
        } else if (kind < 5) {
            return new Filter.In(
                    field,
                    Stream.generate(() -> pick(domain)).limit(random.nextInt(5)).toList(),
                    random.nextBoolean());
        }
        return new Filter.Match(field, pick(List.of(Where.values())), (Value.Bytes) pick(domain), random.nextBoolean());
    }

    private void write(PartitionSpec spec, List<Integer> order) {
        List<Map<Integer, Value>> cells = Stream.<Map<Integer, Value>>generate(HashMap::new)
                .limit(1 + random.nextInt(30))
                .toList();
        for (int field : Events.ORDERED_FIELDS) {
            List<Value> domain = DOMAINS.get(field);
            int from = random.nextInt(domain.size());
            List<Value> near = domain.subList(from, Math.min(domain.size(), from + 1 + random.nextInt(5)));
            int nullsInTen = pick(List.of(0, 0, 0, 0, 2, 6, 10));
            cells.forEach(row -> row.put(field, random.nextInt(10) < nullsInTen ? Value.ofNull() : pick(near)));
        }
        Map<List<Value>, List<Row>> partitions = new TreeMap<>(Value::compareKeys);
        cells.stream()
                .map(Row::new)
                .sorted(Row.by(order))
                .forEach(row -> partitions
                        .computeIfAbsent(FakeFragment.partition(spec, row), key -> new ArrayList<>())
                        .add(row));
        for (List<Row> rows : partitions.values()) {
            int roll = random.nextInt(rows.size());
            for (List<Row> part : List.of(rows.subList(0, roll), rows.subList(roll, rows.size()))) {
                if (!part.isEmpty()) {
                    fragments.add(
                            aged(new FakeFragment(fragments.size(), part, order, spec, structure.timeColumns()), spec));
                }
            }
        }
    }

    private FakeFragment aged(FakeFragment fragment, PartitionSpec spec) {
        int rows = fragment.fragment().rows();
        int field = pick(Events.ORDERED_FIELDS);
        boolean staysPut = !structure.timeColumns().fieldIds().contains(field)
                && spec.fields().stream().noneMatch(source -> source.sourceId() == field);
        if (staysPut && random.nextBoolean()) {
            fragment.overlay(random.nextInt(rows), field, random.nextInt(4) == 0 ? null : pick(DOMAINS.get(field)));
        }
        while (random.nextInt(4) == 0) {
            fragment.delete(random.nextInt(rows));
        }
        ColumnStats names = fragment.stats(NAME, NAME).orElseThrow();
        if (random.nextInt(4) == 0
                && names.lower() instanceof Value.Bytes low
                && names.upper() instanceof Value.Bytes high) {
            Value lower = new Value.Bytes(Arrays.copyOf(low.value(), Math.min(1, low.value().length)));
            Value upper = high.value().length == 0 ? null : new Value.Bytes(new byte[] {(byte) (high.value()[0] + 1)});
            fragment.withStats(NAME, new ColumnStats(lower, upper, names.values(), names.nulls(), 0, false));
        }
        return random.nextInt(3) == 0 ? fragment.withStats(pick(Events.ORDERED_FIELDS), null) : fragment;
    }

    private static List<Value> values(Object... cells) {
        return Arrays.stream(cells).map(Events::value).toList();
    }
}
