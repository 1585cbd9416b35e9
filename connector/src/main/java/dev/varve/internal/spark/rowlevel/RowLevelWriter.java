package dev.varve.internal.spark.rowlevel;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.writing.EditedRows;
import dev.varve.internal.data.writing.RowEditor;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.write.RowGuard;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** One task of an {@code UPDATE}, {@code DELETE} or {@code MERGE}. It checks Spark's rows, and passes them to an editor. */
final class RowLevelWriter implements DeltaWriter<InternalRow> {
    private final boolean narrow;
    private final StartedFiles outputs;
    private final RowEditor editor;
    private final Consumer<InternalRow> checkInserted;
    private final List<Consumer<InternalRow>> checkUpdated;

    RowLevelWriter(RowLevelWriterFactory statement) {
        narrow = statement.cells().isNarrow();
        outputs = StartedFiles.uploadingInBackground(statement.context());
        editor = new RowEditor(
                statement.reading(),
                statement.cells(),
                outputs,
                id -> requireNonNull(statement.targets().value().get().get(id)));
        checkInserted = RowGuard.bind(statement.insertGuards(), statement.context());
        checkUpdated = statement.updateGuards().stream()
                .map(guards -> RowGuard.bind(guards, statement.context()))
                .toList();
    }

    @Override
    public void delete(@Nullable InternalRow metadata, InternalRow id) {
        editor.delete(id.getLong(0), (int) id.getLong(1));
    }

    @Override
    public void update(InternalRow metadata, InternalRow id, InternalRow row) throws IOException {
        // In a narrowed plan, the metadata starts with the number of the row's clause.
        int clause = narrow ? (int) metadata.getLong(0) : 0;
        checkUpdated.get(clause).accept(row);
        editor.update(id.getLong(0), (int) id.getLong(1), clause, row);
    }

    @Override
    public void insert(InternalRow row) throws IOException {
        checkInserted.accept(row);
        editor.insert(row);
    }

    @Override
    public WriterCommitMessage commit() throws IOException {
        EditedRows result = editor.finish();
        outputs.awaitUploads();
        return new JavaSerialized<>(result);
    }

    @Override
    public void abort() {
        outputs.discard();
    }

    @Override
    public void close() {
        editor.close();
    }
}
