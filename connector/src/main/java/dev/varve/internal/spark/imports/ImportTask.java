package dev.varve.internal.spark.imports;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.imported.ImportedFile;
import dev.varve.internal.data.imported.ImportedFooter;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.writing.RowSink;
import dev.varve.internal.data.writing.SortingWriter;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.NewFragment;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.roaringbitmap.RoaringBitmap;

/** Turns one task's source files into fragments. It uses a file in place if it can, and otherwise copies the rows. */
final class ImportTask {
    /** What a task reports to the driver. */
    record Result(List<NewFragment> fragments, int filesCopied) implements Serializable {}

    private final WriteContext context;
    private final boolean copy;
    private final RowSink sink;
    private final List<NewFragment> fragments = new ArrayList<>();
    private int filesCopied;

    private ImportTask(WriteContext context, boolean copy, RowSink sink) {
        this.context = context;
        this.copy = copy;
        this.sink = sink;
    }

    /** Runs a task. If it fails, the files that it wrote are deleted. */
    static Result run(WriteContext context, boolean copy, Consumer<ImportTask> feed) throws IOException {
        StartedFiles outputs = new StartedFiles(context);
        ImportTask task = new ImportTask(context, copy, new SortingWriter(context, outputs, List.of()));
        try {
            feed.accept(task);
            task.fragments.addAll(task.sink.finish());
            return new Result(task.fragments, task.filesCopied);
        } catch (IOException | RuntimeException | Error e) {
            outputs.discard();
            throw e;
        }
    }

    static FileBytes open(TableAccess access, String path, long size) {
        return new FileBytes(access, new org.apache.hadoop.fs.Path(path), size);
    }

    void add(String path, long size, ImportedFooter footer, ColumnBinding binding) throws IOException {
        if (footer.rows() == 0) {
            return;
        }
        try (ImportedFile file =
                new ImportedFile(footer, binding.mapping(), context.files().configuration())) {
            Optional<NewFragment> fragment = copy || !footer.isSeekable()
                    ? Optional.empty()
                    : new FileInspection(context, file, binding).fragment(path, size);
            if (fragment.isPresent()) {
                checkDecodable(file);
                fragments.add(fragment.get());
            } else {
                copy(path, file);
            }
        }
    }

    /** Copies rows that the caller has read from a source file. They must have the table's columns. */
    void copy(String path, Iterator<InternalRow> rows) throws IOException {
        ValueRules rules = new ValueRules(path, context.columns());
        while (rows.hasNext()) {
            InternalRow row = rows.next();
            rules.check(row);
            sink.write(row);
        }
        filesCopied++;
    }

    private void copy(String path, ImportedFile file) throws IOException {
        UnsafeProjection toUnsafeRow = UnsafeProjection.create(SparkTypes.stored(context.columns()));
        FileBatches batches = new FileBatches(file, context.columns());
        copy(path, new Iterator<>() {
            private int row;

            @Override
            public boolean hasNext() {
                if (row == batches.batch().numRows() && batches.next()) {
                    row = 0;
                }
                return row < batches.batch().numRows();
            }

            @Override
            public InternalRow next() {
                return toUnsafeRow.apply(batches.batch().getRow(row++));
            }
        });
    }

    /** Decodes one row, so that a codec or an encoding that Spark lacks fails the import and not a later query. */
    private void checkDecodable(ImportedFile file) {
        ColumnReader reader = file.read(context.columns(), new ReadBudget(1, 0, 0, 0));
        reader.select(RoaringBitmap.bitmapOf(0));
        reader.next(1);
    }
}
