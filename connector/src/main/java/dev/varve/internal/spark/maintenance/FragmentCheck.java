package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.parquet.SearchIndex;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.maintenance.verify.FragmentClaims;
import dev.varve.internal.maintenance.verify.RowAudit;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.roaringbitmap.RoaringBitmap;

/** Reads a whole fragment on an executor, and compares it with its metadata. */
final class FragmentCheck {
    private final FragmentClaims claims;
    private final Fragment fragment;
    private final ReadContext context;
    private final List<TableFault> faults = new ArrayList<>();

    private FragmentCheck(ReadContext table, FragmentClaims claims) {
        this.claims = claims;
        fragment = claims.fragment();
        context = contextFor(table, claims);
    }

    static List<TableFault> run(ReadContext table, FragmentClaims claims) {
        FragmentCheck check = new FragmentCheck(table, claims);
        Optional<RuntimeException> failure = failureOf(check::auditRows);
        // The audit skips superseded cells, and its failure does not say which file is damaged. So also read the files
        // one by one: all of their columns after a failure, and otherwise what the audit may have skipped.
        check.readFiles(failure.isPresent());
        if (failure.isPresent() && check.faults.isEmpty()) {
            check.faults.add(TableFault.ofFile(null, claims.fragment().id(), failure.get()));
        }
        return check.faults;
    }

    /** Reads with the schema of the claims, because a tag or an export may have an older schema than the table. */
    static ReadContext contextFor(ReadContext table, FragmentClaims claims) {
        return new ReadContext(
                table.files().uncached(),
                claims.structure().schema(),
                claims.structure().timeColumns().insert(),
                table.budget());
    }

    private void auditRows() {
        RowAudit audit = new RowAudit(claims);
        List<List<Field>> paths =
                audit.fields().stream().map(field -> context.path(field.id())).toList();
        List<Field> columns = Stream.concat(
                        context.schema().fields().stream(), paths.stream().map(path -> path.get(0)))
                .distinct()
                .toList();
        Value[] cells = new Value[paths.size()];
        try (OpenFragment open = new OpenFragment(context, fragment)) {
            FragmentRows rows = new FragmentRows(open, columns);
            rows.select(RoaringBitmap.bitmapOfRange(0, fragment.rows()));
            while (rows.next()) {
                Jobs.stopIfKilled();
                List<ColumnVector[]> vectors = paths.stream()
                        .map(path -> vectorsOnPath(path, rows.column(columns.indexOf(path.get(0)))))
                        .toList();
                for (int row = 0; row < rows.rows(); row++) {
                    for (int i = 0; i < cells.length; i++) {
                        cells[i] =
                                cell(vectors.get(i), row, audit.fields().get(i).type());
                    }
                    audit.see(cells, !open.deleted().contains(rows.position(row)));
                }
            }
        }
        faults.addAll(audit.faults());
    }

    private void readFiles(boolean allColumns) {
        FragmentFiles files = fragment.files();
        for (DataFile file : files.data()) {
            check(
                    file.path(),
                    () -> decode(
                            file,
                            fragment.rows(),
                            id -> allColumns || !files.base(id).orElseThrow().equals(file)));
            check(file.path(), () -> {
                try (OpenFragment open = new OpenFragment(context, fragment)) {
                    open.searchIndex(file).ifPresent(SearchIndex::check);
                }
            });
        }
        for (Overlay overlay : files.overlays()) {
            check(overlay.file().path(), () -> {
                try (OpenFragment open = new OpenFragment(context, fragment)) {
                    requireCount(overlay.file().path(), open.coverage(overlay), overlay.rows());
                }
                decode(overlay.file(), (int) overlay.rows(), id -> true);
            });
        }
        RoaringBitmap deleted = new RoaringBitmap();
        for (DeletionFile file : files.deletions()) {
            check(file.path(), () -> {
                try (OpenFragment open = openFiles(fragment.rows(), FragmentFiles.ofDeletions(List.of(file)))) {
                    requireCount(file.path(), open.deleted(), file.rows());
                    if (RoaringBitmap.intersects(deleted, open.deleted())) {
                        throw FileErrors.corrupt(file.path(), "it deletes a row that an earlier file has deleted");
                    }
                    deleted.or(open.deleted());
                }
            });
        }
    }

    /** Decodes some columns of a file, which checks its footer and each of their pages. */
    private void decode(DataFile file, int rows, IntPredicate wanted) {
        List<Field> columns = file.fields().stream()
                .filter(wanted::test)
                .flatMap(id -> context.path(id).stream().limit(1))
                .toList();
        if (!columns.isEmpty()) {
            try (OpenFragment open = openFiles(rows, new FragmentFiles(List.of(file), List.of(), List.of()))) {
                FragmentRows reader = new FragmentRows(open, columns);
                reader.select(RoaringBitmap.bitmapOfRange(0, rows));
                while (reader.next()) {
                    Jobs.stopIfKilled();
                }
            }
        }
    }

    private OpenFragment openFiles(int rows, FragmentFiles files) {
        return new OpenFragment(
                context, new Fragment(fragment.id(), rows, files, new RowLineage(0, 0, 0, 0, files.spilledFields())));
    }

    private void check(String path, Runnable reading) {
        failureOf(reading).ifPresent(failure -> faults.add(TableFault.ofFile(path, fragment.id(), failure)));
    }

    /**
     * Runs a read, and returns its failure if any. A storage failure or a killed task is no fault of the table, so it
     * is thrown instead, and Spark can retry the task.
     */
    private static Optional<RuntimeException> failureOf(Runnable reading) {
        try {
            reading.run();
            return Optional.empty();
        } catch (RuntimeException e) {
            if (e instanceof TaskKilledException
                    || ErrorKind.STORAGE_FAILED.matches(e)
                    || ErrorKind.INTERRUPTED.matches(e)) {
                throw e;
            }
            return Optional.of(e);
        }
    }

    private static void requireCount(String path, RoaringBitmap positions, long recorded) {
        if (positions.getLongCardinality() != recorded) {
            throw FileErrors.corrupt(path, "its bitmap does not have the recorded " + recorded + " positions");
        }
    }

    /** The vectors from a column down to one of its struct members. */
    private static ColumnVector[] vectorsOnPath(List<Field> path, ColumnVector column) {
        ColumnVector[] vectors = new ColumnVector[path.size()];
        vectors[0] = column;
        for (int i = 1; i < vectors.length; i++) {
            vectors[i] =
                    vectors[i - 1].getChild(path.get(i - 1).type().children().indexOf(path.get(i)));
        }
        return vectors;
    }

    private static Value cell(ColumnVector[] vectors, int row, Type type) {
        for (ColumnVector vector : vectors) {
            if (vector.isNullAt(row)) {
                return Value.ofNull();
            }
        }
        return type.isOrdered() ? SparkValues.of(vectors[vectors.length - 1], row, type) : new Value.Bool(true);
    }
}
