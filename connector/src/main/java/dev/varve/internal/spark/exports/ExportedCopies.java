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

/** Copies the fragments that Iceberg cannot read in place. Executors write each as one file of its live rows. */
record ExportedCopies(ReadContext source, TableAccess destination, TableSettings settings) implements Serializable {
    private static final Pattern NAME = Pattern.compile("[0-9a-f-]{36}\\.(f\\d+v\\d+p?)\\.parquet");

    /** A written file. Its statistics are by field id. */
    record Copy(long fragmentId, String path, long size, Map<Integer, ColumnStats> stats) implements Serializable {}

    private record Job(Fragment fragment, String key) implements Serializable {}

    /**
     * The data file that holds all of a fragment's current cells, if the fragment has no deleted rows and Varve wrote
     * the file. An export may be able to use that file in place.
     */
    static Optional<DataFile> singleDataFile(Fragment fragment, Schema schema) {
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
     * The part of a copy's file name by which a later refresh recognises and reuses the copy. A fragment's id and
     * content version identify its rows, on every branch and across folds. The suffix {@code p} says that the fragment
     * has a {@link #singleDataFile}. So the key changes when a fold gives it one, and the next refresh can use that
     * file instead of the copy.
     */
    static String key(LiveFragment live, Schema schema) {
        return "f" + live.fragment().id() + "v" + live.contentVersion()
                + (singleDataFile(live.fragment(), schema).isPresent() ? "p" : "");
    }

    static Optional<String> keyOf(String fileName) {
        return Optional.of(NAME.matcher(fileName)).filter(Matcher::matches).map(name -> name.group(1));
    }

    /**
     * Writes the copies that are needed, and returns them by fragment id. A fragment without a copy is exported as its
     * {@link #singleDataFile}.
     */
    Map<Long, Copy> write(SparkSession spark, TableStructure structure, List<LiveFragment> fragments) {
        Schema schema = source.schema();
        boolean needsFooterCheck = schema.fields().stream().anyMatch(ExportedCopies::mayNeedCopy);
        List<LiveFragment> candidates = fragments.stream()
                .filter(live -> needsFooterCheck
                        || singleDataFile(live.fragment(), schema).isEmpty())
                .toList();
        if (candidates.isEmpty()) {
            return Map.of();
        }
        Map<Long, Job> jobs = candidates.stream()
                .collect(Collectors.toMap(
                        live -> live.fragment().id(), live -> new Job(live.fragment(), key(live, schema))));
        List<List<Job>> tasks = TaskPlanner.byFragment(ScanInput.of(
                        candidates,
                        new ScanInput.Request(structure, schema, Filter.all(), Filter.all(), Sessions.sizing(spark))))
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
            if (singleDataFile(job.fragment(), source.schema())
                    .filter(file -> isReadableInPlace(file, job.fragment().rows()))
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

    /** Reduces each {@code TIME} to microseconds, which is the only precision that Iceberg has for it. */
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

    private static boolean mayNeedCopy(Field field) {
        Type type = field.type();
        return type.kind() == Type.Kind.DECIMAL || type.isNested() || hasNanoseconds(type);
    }

    /**
     * Whether Iceberg reads a file correctly under the current schema. Metadata does not keep the schema that the file
     * was written with, so this reads the footer.
     */
    private boolean isReadableInPlace(DataFile file, int rows) {
        TableAccess files = source.files();
        try (FileBytes bytes = new FileBytes(files, files.paths().resolve(file), file.size());
                ParquetInput input = new ParquetInput(bytes, file, rows, files.configuration())) {
            return isReadableInPlace(input.schema(), source.schema().fields());
        }
    }

    /**
     * Whether Iceberg reads a stored group correctly as {@code fields}. It does not if a decimal has another scale, if
     * a time is in nanoseconds, or if a struct has none of its current members, which Iceberg takes for a NULL struct.
     * A stored field without an id is the repeated level of a list or map. Dropped and hidden fields are ignored.
     */
    private static boolean isReadableInPlace(GroupType stored, List<Field> fields) {
        boolean hasCurrentMember = false;
        for (org.apache.parquet.schema.Type member : stored.getFields()) {
            if (member.getId() == null) {
                // An element, key or value has another id if it was VOID when the file was written.
                List<Integer> parts = member.asGroupType().getFields().stream()
                        .map(part -> part.getId().intValue())
                        .toList();
                return parts.equals(fields.stream().map(Field::id).toList())
                        && isReadableInPlace(member.asGroupType(), fields);
            }
            for (Field field : fields) {
                if (field.id() == member.getId().intValue()) {
                    boolean rescaled = member.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
                            && decimal.getScale() != field.type().scale();
                    if (rescaled
                            || hasNanoseconds(field.type())
                            || (field.type().isNested()
                                    && !isReadableInPlace(
                                            member.asGroupType(), field.type().children()))) {
                        return false;
                    }
                    hasCurrentMember = true;
                }
            }
        }
        return hasCurrentMember;
    }
}
