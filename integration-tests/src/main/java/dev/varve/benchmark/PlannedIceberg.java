package dev.varve.benchmark;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.jspecify.annotations.Nullable;

/** Plans with {@code planFiles}. Fast appends leave one manifest a day, which prunes best by event time. */
record PlannedIceberg(String location, Configuration conf) implements PlannedTable {
    private static final Schema SCHEMA = new Schema(
            PlannedHistory.COLUMNS.stream().map(PlannedIceberg::column).toList());

    @Override
    public int prepare() {
        HadoopTables tables = new HadoopTables(conf);
        if (!tables.exists(location)) {
            tables.create(
                    SCHEMA,
                    PartitionSpec.builderFor(SCHEMA).day("event_time").build(),
                    Map.of("format-version", "3", "write.metadata.delete-after-commit.enabled", "true"),
                    location);
        }
        return open().history().size();
    }

    @Override
    public void append(List<PlannedHistory.Entry> entries) {
        Table table = open();
        AppendFiles append = table.newFastAppend();
        entries.forEach(entry -> append.appendFile(file(table.spec(), entry)));
        append.commit();
    }

    @Override
    public long plan(Optional<Hour> hour) {
        TableScan scan = open().newScan();
        if (hour.isPresent()) {
            String column = hour.get().column().name();
            scan = scan.filter(Expressions.and(
                    Expressions.greaterThanOrEqual(column, hour.get().start()),
                    Expressions.lessThan(column, hour.get().end())));
        }
        try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
            return StreamSupport.stream(tasks.spliterator(), false).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Table open() {
        return new HadoopTables(conf).load(location);
    }

    private DataFile file(PartitionSpec spec, PlannedHistory.Entry entry) {
        Metrics metrics = new Metrics(
                (long) entry.rows(),
                null,
                byField(entry, (id, stats) -> stats.values() + stats.nulls()),
                byField(entry, (id, stats) -> stats.nulls()),
                null,
                byField(entry, (id, stats) -> bound(id, stats.lower())),
                byField(entry, (id, stats) -> bound(id, stats.upper())));
        return DataFiles.builder(spec)
                .withPath(location + "/" + entry.path())
                .withFormat(FileFormat.PARQUET)
                .withPartitionPath("event_time_day=" + LocalDate.ofEpochDay(entry.day()))
                .withFileSizeInBytes(entry.bytes())
                .withMetrics(metrics)
                .build();
    }

    private static <T> Map<Integer, T> byField(PlannedHistory.Entry entry, BiFunction<Integer, ColumnStats, T> part) {
        Map<Integer, T> parts = new HashMap<>();
        entry.stats().forEach((id, stats) -> parts.put(id, part.apply(id, stats)));
        return parts;
    }

    private static ByteBuffer bound(int fieldId, @Nullable Value value) {
        Object plain = String.valueOf(value);
        if (value instanceof Value.Int number) {
            plain = number.value();
        } else if (value instanceof Value.Real real) {
            plain = real.value();
        }
        return Conversions.toByteBuffer(SCHEMA.findType(fieldId), plain);
    }

    private static Types.NestedField column(Field field) {
        return Types.NestedField.optional(
                field.id(),
                field.name(),
                switch (field.type().kind()) {
                    case TIMESTAMP -> Types.TimestampType.withZone();
                    case LONG -> Types.LongType.get();
                    case DOUBLE -> Types.DoubleType.get();
                    default -> Types.StringType.get();
                });
    }
}
