package dev.varve.internal.data.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.TestFiles;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.VariantPart;
import dev.varve.internal.types.VariantPath;
import dev.varve.internal.variants.Shredding;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.variant.ArrayExtraction;
import org.apache.spark.sql.catalyst.expressions.variant.ObjectExtraction;
import org.apache.spark.sql.catalyst.expressions.variant.SchemaOfVariant;
import org.apache.spark.sql.catalyst.expressions.variant.VariantCastArgs;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathSegment;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;
import org.apache.spark.unsafe.types.VariantVal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** Writes variants to files and reads them back without a session. Spark's own functions say what the results must be. */
class ShreddingTest {
    private static final int ROWS = 200;
    private static final Map<String, String> SMALL_PAGES = Map.of("page-row-limit", "20", "compression", "none");
    private static final VariantCastArgs TRY = new VariantCastArgs(false, scala.Option.apply("UTC"), ZoneOffset.UTC);
    private static final Type VARIANT = Type.of(Kind.VARIANT);
    private static final List<Type> TYPES = Stream.concat(
                    Stream.of(
                                    Kind.BOOLEAN,
                                    Kind.BYTE,
                                    Kind.SHORT,
                                    Kind.INT,
                                    Kind.LONG,
                                    Kind.FLOAT,
                                    Kind.DOUBLE,
                                    Kind.STRING,
                                    Kind.BINARY,
                                    Kind.DATE,
                                    Kind.TIMESTAMP,
                                    Kind.TIMESTAMP_NTZ,
                                    Kind.VARIANT)
                            .map(Type::of),
                    Stream.of(Type.decimal(18, 2), Type.decimal(4, 3), Type.decimal(9, 0)))
            .toList();

    /** One file with one column. */
    private static final class Written implements AutoCloseable {
        final TestFiles files;
        final Field column;
        final DataFile file;
        final ParquetInput input;
        final List<VariantVal> values;

        Written(Map<String, String> properties, int rows, IntFunction<VariantVal> value) throws IOException {
            files = new TestFiles(properties, Kind.VARIANT);
            column = files.context().columns().get(0);
            values = IntStream.range(0, rows).mapToObj(value).toList();
            file = files.write(
                    values.stream().map(Collections::<Object>singletonList).toList());
            TableAccess access = files.context().files();
            input = new ParquetInput(
                    new FileBytes(access, access.paths().resolve(file), file.size()),
                    file,
                    rows,
                    access.configuration());
        }

        /** The rows of the columns. */
        List<InternalRow> read(List<Field> columns) {
            ReadBudget budget = new ReadBudget(37, 1 << 20, 1 << 16, 1 << 24).forColumns(columns, values.size());
            ColumnReader reader = input.read(columns, budget);
            BatchCutter cutter = new BatchCutter(List.of(reader), columns, budget);
            UnsafeProjection copy = UnsafeProjection.create(SparkTypes.stored(columns));
            List<InternalRow> rows = new ArrayList<>();
            while (rows.size() < values.size()) {
                if (!cutter.hasNext()) {
                    cutter.select(RoaringBitmap.bitmapOfRange(rows.size(), input.groupEnd(rows.size())));
                }
                int count = cutter.propose();
                cutter.take(count);
                new ColumnarBatch(reader.next(count), count)
                        .rowIterator()
                        .forEachRemaining(row -> rows.add(copy.apply(row).copy()));
            }
            return rows;
        }

        List<VariantVal> whole() {
            return read(List.of(column)).stream()
                    .map(row -> row.isNullAt(0) ? null : row.getVariant(0))
                    .toList();
        }

        /** What a query's {@code coalesce} makes of a path's two parts. */
        List<Object> get(VariantPath path, Type type) {
            VariantPart part = new VariantPart(path, type, VariantPart.Role.TYPED);
            return read(List.of(
                            part.of(column, "typed"),
                            part.withRole(VariantPart.Role.UNTYPED).of(column, "untyped")))
                    .stream()
                    .map(row -> row.isNullAt(0)
                            ? bySpark(row.isNullAt(1) ? null : row.getVariant(1), VariantPath.ROOT, type)
                            : row.get(0, SparkTypes.stored(type)))
                    .toList();
        }

        Shredding shredding() {
            return ShreddedSchemas.parse(input.schema().getType(0).asGroupType());
        }

        @Override
        public void close() {
            input.close();
            files.close();
        }
    }

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Integer.getInteger("varve.variant.seeds", 8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void valuesPathsAndSkippingAgreeWithSpark(int seed) throws IOException {
        Random random = new Random(seed);
        RandomVariants variants = new RandomVariants(seed);
        Map<String, String> properties = new HashMap<>(SMALL_PAGES);
        properties.put("shred-variants", String.valueOf(seed % 5 != 0));
        properties.put("row-group-size", seed % 2 == 0 ? "20kb" : "1mb");
        try (Written written = new Written(properties, ROWS, row -> row % 31 == 5 ? null : variants.next(row))) {
            assertThat(shown(written.whole())).isEqualTo(shown(written.values));
            for (int i = 0; i < 60; i++) {
                VariantPath path = new VariantPath(Stream.generate(() -> randomStep(random))
                        .limit(List.of(0, 1, 1, 1, 2, 2, 3).get(i % 7))
                        .toList());
                Type type = TYPES.get(random.nextInt(TYPES.size()));
                List<Object> expected = written.values.stream()
                        .map(value -> bySpark(value, path, type))
                        .toList();
                assertThat(shown(written.get(path, type)))
                        .as("%s as %s", path, type)
                        .isEqualTo(shown(expected));
                if (type.isOrdered()) {
                    assertNoPassingRowIsSkipped(written, path, type, expected, random);
                }
            }
        }
    }

    private static void assertNoPassingRowIsSkipped(
            Written written, VariantPath path, Type type, List<Object> cells, Random random) {
        List<Value> values = cells.stream().map(SparkValues::of).toList();
        List<Value> present = values.stream().filter(value -> !value.isNull()).toList();
        List<Filter.Leaf> tests = new ArrayList<>(List.of(new Filter.IsNull(0, true)));
        for (Filter.Compare.Op op : present.isEmpty() ? new Filter.Compare.Op[0] : Filter.Compare.Op.values()) {
            Value bound = present.get(random.nextInt(present.size()));
            tests.addAll(List.of(new Filter.Compare(0, op, bound), new Filter.In(0, List.of(bound), op.accepts(0))));
        }
        for (Filter.Leaf test : tests) {
            RoaringBitmap kept = PathCandidates.find(
                    written.input, new Filter.OnPath(written.column.id(), path, type, test), 0, ROWS);
            assertThat(IntStream.range(0, ROWS)
                            .filter(row -> BoundsEvaluator.accepts(test, values.get(row)) && !kept.contains(row)))
                    .as("%s as %s: %s", path, type, test)
                    .isEmpty();
        }
    }

    @Test
    void eachFrequentPathGetsItsCommonestType() throws IOException {
        try (Written written = new Written(
                Map.of(),
                ROWS,
                row -> json("{'n': %s, 'o': {'price': 1.50}, 'list': [1], 'rare%d': 1, 'nothing': null}"
                        .formatted(row % 9 == 0 ? "'x'" : row, row)))) {
            assertThat(written.shredding())
                    .isEqualTo(Shredding.ofObject(Map.of(
                            "n",
                            Shredding.ofScalar(Type.of(Kind.LONG)),
                            "o",
                            Shredding.ofObject(Map.of("price", Shredding.ofScalar(Type.decimal(18, 2)))),
                            "list",
                            Shredding.NONE,
                            "nothing",
                            Shredding.NONE)));
            assertThat(written.whole()).as("the same bytes").isEqualTo(written.values);
        }
    }

    @Test
    void aFewRowsAreNotShreddedAndWideOrDeepValuesOnlyInPart() throws IOException {
        String wide =
                IntStream.range(0, 500).mapToObj(i -> "'k" + i + "': 1").collect(Collectors.joining(",", "{", "}"));
        try (Written few = new Written(Map.of(), 5, row -> json("{'a': 1}"));
                Written many = new Written(Map.of(), 20, row -> json(wide));
                Written deep = new Written(Map.of(), 20, row -> json("{'a':".repeat(50) + row + "}".repeat(50)))) {
            assertThat(few.file.shredded()).isFalse();
            assertThat(many.shredding().fields()).hasSize(128);
            assertThat(many.input.read(List.of(many.column), ReadBudget.DEFAULT).maxBatchRows())
                    .isLessThan(ReadBudget.DEFAULT.batchRows());
            assertThat(deep.input.schema().getColumns()).hasSize(10);
            assertThat(many.whole()).isEqualTo(many.values);
            assertThat(deep.whole()).isEqualTo(deep.values);
        }
    }

    @Test
    void rowsAfterTheSampleMayHaveAnotherShape() throws IOException {
        try (Written written =
                new Written(Map.of(), 2100, row -> json(row < 2090 ? "{'a': {'b': 1}}" : "{'a': [2], 'z': 'late'}"))) {
            assertThat(written.shredding().fields()).containsOnlyKeys("a");
            assertThat(written.whole()).isEqualTo(written.values);
            assertThat(shown(written.get(key("z"), Type.of(Kind.STRING))).subList(2089, 2091))
                    .containsExactly("null", "late");
        }
    }

    @Test
    void malformedValuesAreKeptByteForByte() throws IOException {
        byte[] keys = json("{'a': 1, 'b': 2}").getMetadata();
        List<VariantVal> odd = List.of(
                new VariantVal(new byte[] {2, 2, 0, 0, 0, 2, 4, 12, 7, 12, 8}, keys), // The key a, twice.
                new VariantVal(new byte[] {2, 2, 1, 0, 0, 2, 4, 12, 7, 12, 8}, keys), // b before a.
                new VariantVal(new byte[] {2, 1, 1, 0, 2, 5, (byte) 0xFF}, keys), // Text that is not UTF-8.
                new VariantVal(new byte[] {2, 9}, keys)); // Cut short.
        try (Written written =
                new Written(SMALL_PAGES, 60, row -> row < 4 ? odd.get(row) : json("{'a': 1, 'b': 'x'}"))) {
            assertThat(written.whole()).isEqualTo(written.values);
            VariantPart a = new VariantPart(key("a"), Type.of(Kind.LONG), VariantPart.Role.TYPED);
            assertThat(written.read(List.of(a.of(written.column, "a"))).stream()
                            .limit(5)
                            .map(row -> row.get(0, DataTypes.LongType)))
                    .containsExactly(7L, 8L, null, null, 1L);
            Filter.Leaf seven = new Filter.In(0, List.of(Value.of(7)), false);
            assertThat(PathCandidates.find(
                                    written.input,
                                    new Filter.OnPath(written.column.id(), a.path(), a.wanted(), seven),
                                    0,
                                    60)
                            .contains(0))
                    .isTrue();
        }
    }

    private static VariantPath key(String name) {
        return new VariantPath(List.of(new VariantPath.Key(name)));
    }

    private static VariantPath.Step randomStep(Random random) {
        int choice = random.nextInt(10);
        return choice == 9
                ? new VariantPath.Index(random.nextInt(2))
                : new VariantPath.Key(choice == 8 ? "k7" : RandomVariants.KEYS.get(choice));
    }

    private static Object bySpark(VariantVal value, VariantPath path, Type type) {
        VariantPathSegment[] segments = path.steps().stream()
                .map(step -> step instanceof VariantPath.Key key
                        ? new ObjectExtraction(key.name())
                        : new ArrayExtraction(((VariantPath.Index) step).position()))
                .toArray(VariantPathSegment[]::new);
        return value == null ? null : VariantGet.variantGet(value, segments, SparkTypes.stored(type), TRY);
    }

    private static List<String> shown(List<?> cells) {
        return cells.stream()
                .map(cell -> cell instanceof VariantVal variant
                        ? variant + " " + SchemaOfVariant.schemaOfVariant(variant)
                        : cell instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(cell))
                .toList();
    }

    private static VariantVal json(String text) {
        try {
            Variant variant = VariantBuilder.parseJson(text.replace('\'', '"'), false);
            return new VariantVal(variant.getValue(), variant.getMetadata());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
