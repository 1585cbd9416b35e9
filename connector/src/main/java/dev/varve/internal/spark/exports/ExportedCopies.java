package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ConcatenatedBatches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.NewTableFile;
import dev.varve.internal.data.parquet.ParquetInput;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.data.parquet.ParquetValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.Split;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes, on executors, the fragments that Iceberg cannot read where they lie: each as one file of its live rows. */
record ExportedCopies(ReadContext source, TableAccess destination, TableSettings settings) implements Serializable {
    private static final Pattern NAME = Pattern.compile("[0-9a-f-]{36}\\.(f\\d+v\\d+p?)\\.parquet");

    /** A written file. Its statistics are by field id. */
    record Copy(long fragmentId, String path, long size, Map<Integer, ColumnStats> stats) implements Serializable {}

    private record Job(Fragment fragment, String key) implements Serializable {}

    /** The one file, written by Varve, that holds all of a fragment's cells and no deleted row, if there is one. */
    static Optional<DataFile> plainFile(Fragment fragment, Schema schema) {
        FragmentFiles files = fragment.files();
        if (files.deletedRows() > 0
                || schema.fields().stream()
                        .anyMatch(column -> !files.overlaysOf(column.id()).isEmpty())) {
            return Optional.empty();
        }
        List<DataFile> bases = schema.fields().stream()
                .flatMap(column -> files.base(column.id()).stream())
                .distinct()
                .toList();
        return bases.size() == 1 && bases.get(0).imported() == null ? Optional.of(bases.get(0)) : Optional.empty();
    }

    /**
     * What the name of a fragment's copy says of it. An id and a content version fix the rows, on any branch and through
     * any fold. The key also changes when the fragment becomes plain, which may spare the copy.
     */
    static String key(LiveFragment live, Schema schema) {
        return "f" + live.fragment().id() + "v" + live.contentVersion()
                + (plainFile(live.fragment(), schema).isPresent() ? "p" : "");
    }

    static Optional<String> keyOf(String fileName) {
        return Optional.of(NAME.matcher(fileName)).filter(Matcher::matches).map(name -> name.group(1));
    }

    /** The copies by fragment id. A fragment that gets none is read from its {@link #plainFile}. */
    Map<Long, Copy> write(SparkSession spark, TableStructure layout, List<LiveFragment> fragments) {
        Schema schema = source.schema();
        boolean mayMisfit = schema.fields().stream().anyMatch(ExportedCopies::mayMisfit);
        List<LiveFragment> open = fragments.stream()
                .filter(live -> mayMisfit || plainFile(live.fragment(), schema).isEmpty())
                .toList();
        if (open.isEmpty()) {
            return Map.of();
        }
        Map<Long, Job> jobs = open.stream()
                .collect(Collectors.toMap(
                        live -> live.fragment().id(), live -> new Job(live.fragment(), key(live, schema))));
        List<List<Job>> tasks = TaskPlanner.byFragment(
                        ScanInput.of(open, new ScanInput.Request(layout, schema, Filter.all(), Filter.all(), Sessions.sizing(spark))))
                .tasks()
                .stream()
                .map(task -> task.runs().stream()
                        .flatMap(List::stream)
                        .map(split -> requireNonNull(jobs.get(split.fragment().id())))
                        .toList())
                .toList();
        return Jobs.map(spark, "export to " + destination.paths(), tasks, tasks.size(), this::run).stream()
                .flatMap(List::stream)
                .collect(Collectors.toMap(Copy::fragmentId, copy -> copy));
    }

    private List<Copy> run(List<Job> jobs) throws IOException {
        List<Copy> copies = new ArrayList<>();
        for (Job job : jobs) {
            if (plainFile(job.fragment(), source.schema())
                    .filter(file -> fits(file, job.fragment().rows()))
                    .isEmpty()) {
                copies.add(copy(job));
            }
        }
        return copies;
    }

    private Copy copy(Job job) throws IOException {
        Fragment fragment = job.fragment();
        List<Field> columns = source.schema().fields();
        List<Field> written = inMicroseconds(columns);

        NewTableFile file = new NewTableFile(destination, "." + job.key() + ".parquet");
        try (Closeable unfinished = file::abandon;
                Batches batches =
                        ConcatenatedBatches.of(source, List.of(Split.whole(fragment)), columns, new ReadCounts())) {
            ParquetOutput output = new ParquetOutput(
                    file, written, IntStream.range(0, columns.size()).toArray(), settings, destination.configuration());
            while (batches.next()) {
                for (Iterator<InternalRow> rows = batches.batch().rowIterator(); rows.hasNext(); ) {
                    output.write(rows.next());
                }
            }
            ParquetOutput.Written finished = output.finish(false, null);
            return new Copy(
                    fragment.id(),
                    destination.paths().resolve(file.path()).toString(),
                    finished.file().size(),
                    finished.stats());
        }
    }

    /** Iceberg's times of day have six digits. */
    private static List<Field> inMicroseconds(List<Field> fields) {
        return fields.stream()
                .map(field -> field.type().isNested()
                        ? field.withType(Type.nested(
                                field.type().kind(), inMicroseconds(field.type().children())))
                        : hasNanoseconds(field.type())
                                ? field.withType(
                                        new Type(Type.Kind.TIME, ParquetValues.MICROS_DIGITS, 0, null, List.of()))
                                : field)
                .toList();
    }

    private static boolean hasNanoseconds(Type type) {
        return type.kind() == Type.Kind.TIME && type.precision() > ParquetValues.MICROS_DIGITS;
    }

    private static boolean mayMisfit(Field field) {
        Type type = field.type();
        return type.kind() == Type.Kind.DECIMAL || type.isNested() || hasNanoseconds(type);
    }

    /** No earlier schema is kept, so only the footer tells which types a file was written with. */
    private boolean fits(DataFile file, int rows) {
        TableAccess files = source.files();
        try (FileBytes bytes = new FileBytes(files, files.paths().resolve(file), file.size(), false);
                ParquetInput input = new ParquetInput(bytes, file, rows, files.configuration())) {
            return fits(input.schema(), source.schema().fields());
        }
    }

    /**
     * Iceberg does not rescale a decimal, and takes a struct for NULL if the file has none of its present members.
     * Each stored field is one of {@code fields}, a dropped or hidden one, or the repeated level of a list or map.
     */
    private static boolean fits(GroupType stored, List<Field> fields) {
        boolean any = false;
        for (org.apache.parquet.schema.Type member : stored.getFields()) {
            if (member.getId() == null) {
                // An element, key or value has another id if it was VOID when the file was written.
                List<Integer> parts = member.asGroupType().getFields().stream()
                        .map(part -> part.getId().intValue())
                        .toList();
                return parts.equals(fields.stream().map(Field::id).toList()) && fits(member.asGroupType(), fields);
            }
            for (Field field : fields) {
                if (field.id() == member.getId().intValue()) {
                    boolean rescaled = member.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                            && decimal.getScale() != field.type().scale();
                    if (rescaled
                            || hasNanoseconds(field.type())
                            || (field.type().isNested()
                                    && !fits(member.asGroupType(), field.type().children()))) {
                        return false;
                    }
                    any = true;
                }
            }
        }
        return any;
    }
}
